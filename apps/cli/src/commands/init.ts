import { existsSync } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { basename, join, relative, sep } from "node:path";
import { createInputError } from "@metafactor/errors";
import { draftStudies, formatDraft } from "@metafactor/study";
import type { Command } from "commander";
import { z } from "zod";
import { expandPath, openFile } from "../files/expression-files";
import { defineCommand } from "./command";

const ANALYSIS_FILE_NAME = "analysis.yaml";
const NON_DATA_FILE =
  /^\.|^~\$|^meta_.*\.txt$|^(readme|license)|\.(md|ya?ml|json|html|pdf|png|r|py)$/i;

export function configureCommand(command: Command): void {
  command.argument("<files...>", "Data files, directories, or GEO accessions");
  defineCommand(command, {
    settings: z.strictObject({}),
    example: "init data/",
    out: ".",
    async action({ operands, out, execution, write }) {
      if (existsSync(join(out, ANALYSIS_FILE_NAME))) {
        const remedy = "Move it, or give another --out.";
        throw createInputError({
          file: join(out, ANALYSIS_FILE_NAME),
          message: "This file exists already.",
          remedy,
        });
      }
      const geo = new Map<string, string>();
      const paths: string[] = [];
      for (const operand of operands) {
        if (/^G(SE|DS)\d{1,9}$/.test(operand) && !existsSync(operand)) {
          const { downloadGeoSeries } = await import("../geo/series");
          const { series, platforms } = await downloadGeoSeries(operand, {
            annotate: true,
            signal: execution.signal,
          });
          // The first file represents the series; the `geo` key resolves its other files.
          for (const path of [series[0], ...platforms.slice(0, 1)]) geo.set(path, operand);
        } else paths.push(...(await listDataFiles(operand)));
      }
      const files = await Promise.all(
        [...new Set([...geo.keys(), ...paths])].map((path) => openFile(path, "file")),
      );
      const draft = await draftStudies(files);
      if (draft.studies.length === 0) {
        const noExpressionProblem = {
          message: "None of these files holds expression.",
          remedy: "Add one of features by samples.",
        };
        throw createInputError(
          ...draft.unplaced.map((message) => ({ message })),
          noExpressionProblem,
        );
      }
      const text = formatDraft(draft, (path) => relative(out, path).replaceAll(sep, "/"), geo);
      const [file] = await write([{ path: ANALYSIS_FILE_NAME, text }]);
      const marked = text
        .split("\n")
        .slice(1)
        .filter((line) => /# (FILL IN|CHECK)/.test(line)).length;
      return {
        lines: [
          `Wrote ${file}. Lines marked for you: ${marked}.`,
          `Then run: metafactor check ${file}`,
        ],
        warnings: draft.unplaced,
        json: { files: [file], studies: draft.studies.length, marked },
      };
    },
  });
}

async function listDataFiles(path: string): Promise<string[]> {
  if (!(await stat(path).catch(() => undefined))?.isDirectory()) {
    return (await expandPath(path)).filter(
      (match) => match === path || !NON_DATA_FILE.test(basename(match)),
    );
  }
  const entries = await readdir(path, { withFileTypes: true });
  return entries
    .filter((entry) => !entry.isDirectory() && !NON_DATA_FILE.test(entry.name))
    .map(({ name }) => join(path, name))
    .sort();
}
