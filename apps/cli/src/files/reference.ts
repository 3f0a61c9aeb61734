import { existsSync } from "node:fs";
import { basename } from "node:path";
import type { NamedBytes } from "@metafactor/formats";
import {
  addReference,
  decodeModel,
  encodeModel,
  createUnknownReferenceError,
  isClinicalModel,
  requireReferenceSupport,
} from "@metafactor/model";
import { splitFileFragment } from "@metafactor/pipeline";
import { type MatrixSource, readSource } from "./sources";

/**
 * The name of a reference that the model stores. A cohort is first made into one, which gives a new
 * `model`, under the name of its file.
 */
export async function resolveReference(
  file: NamedBytes,
  source: MatrixSource,
  options: Parameters<typeof addReference>[3],
): Promise<{ name: string; model?: Uint8Array; warnings: string[] }> {
  const decoded = decodeModel(file);
  // It has no genes to scale, so any reference only makes it score each sample alone.
  if (isClinicalModel(decoded)) return { name: decoded.method, warnings: [] };
  const saved = requireReferenceSupport(decoded);
  if (typeof source === "string") {
    if (saved.references?.some(({ name }) => name === source))
      return { name: source, warnings: [] };
    if (!existsSync(source)) throw createUnknownReferenceError(saved, source);
  }
  const cohort = await readSource(source, "reference");
  const name = basename(cohort.name);
  const { model, warnings } = await addReference(saved, name, splitFileFragment(cohort), options);
  return { name, model: encodeModel(model), warnings };
}
