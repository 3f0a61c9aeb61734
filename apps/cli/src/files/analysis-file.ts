import { dirname, resolve } from "node:path";
import {
  type StudyFinder,
  type ParsedAnalysis,
  readAnalysis,
  submitAnalysis,
} from "@metafactor/analysis";
import { createTextDecoder, splitPathFragment } from "@metafactor/formats";
import type { TaskContext } from "@metafactor/task";
import { resolveStudies } from "./resolve-studies";
import { type FileSource, readSource, readWholeFile } from "./sources";

/** An analysis file, or an equivalent object whose paths are relative to the working directory. */
export type AnalysisSource = FileSource | { studies: object; [key: string]: unknown };

/** Reads an analysis, downloads its GEO series and expands its path patterns. */
export async function openAnalysis(
  source: AnalysisSource,
  signal?: AbortSignal,
): Promise<ParsedAnalysis> {
  const isInline = typeof source === "object" && source !== null && "studies" in source;
  const file = isInline ? Buffer.from(JSON.stringify(source, null, 1)) : source;
  const { name, bytes } = await readSource(file, "analysis", "analysisBytes");
  return resolveStudies(
    readAnalysis(name, createTextDecoder(bytes).decode(bytes)),
    dirname(name),
    signal,
  );
}

/** Uploads the files that an analysis references. `paths` lists every file that was read. */
export async function uploadAnalysis(
  parsed: ParsedAnalysis,
  { save }: Pick<TaskContext, "save">,
  findStudy?: StudyFinder,
) {
  const path = parsed.source.name;
  const paths = [path];
  const upload = async (relative: string) => {
    const file = resolve(dirname(path), splitPathFragment(relative).path);
    paths.push(file);
    return save<Uint8Array>(await readWholeFile(file));
  };
  return { analysis: await submitAnalysis(parsed, upload, findStudy), paths };
}

export function usesStoredStudies({ content }: ParsedAnalysis): boolean {
  return [...content.studies.values()].some(({ stored }) => stored !== undefined);
}
