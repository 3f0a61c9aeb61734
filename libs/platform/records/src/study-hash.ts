import { createHash } from "node:crypto";
import { toCanonicalJson } from "@metafactor/task";
import type { StudyRecord } from "./records";

/** The SHA-256 that identifies a version of a study. Users see its first 12 digits. */
export function hashStudy({ name, content }: Pick<StudyRecord, "name" | "content">): string {
  return createHash("sha256")
    .update(toCanonicalJson([name, content], "a study"))
    .digest("hex");
}
