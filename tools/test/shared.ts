import { existsSync } from "node:fs";
import { resolve } from "node:path";

/**
 * Resolves a path in the directory of third-party data and reference outputs, beside the checkout.
 */
export const resolveSharedPath = (...parts) =>
  resolve(import.meta.dirname, "../../../shared", ...parts);

/** Whether that directory exists. Tests that read it are skipped otherwise. */
export const hasSharedDirectory = existsSync(resolveSharedPath("reference"));
