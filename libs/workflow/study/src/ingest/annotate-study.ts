import { readFeatureTable } from "@metafactor/formats";
import { defineTask } from "@metafactor/task";
import { annotateFeatures } from "../preprocessing/annotation";
import { DiagnosticCollector } from "../diagnostics/diagnostics";
import { type ParsedStudy, readTables } from "./parse-study";
import { ProblemCollector } from "../diagnostics/problems";
import { openFiles, type StudyFiles } from "./study-files";

interface AnnotateInput {
  files: Pick<StudyFiles, "features">;
  /** If absent, the task only validates `files`. */
  features?: ParsedStudy["features"];
  excludedRows?: number[];
}

/** Maps the features outside `excludedRows` to genes. `genes` is absent if there is any problem. */
export const annotateStudyTask = defineTask({
  kind: "ingest.annotate",
  service: "ingest",
  async run({ files, features, excludedRows }: AnnotateInput, { load, save }) {
    const [readProblems, matchProblems] = [new ProblemCollector(), new ProblemCollector()];
    const notes = new DiagnosticCollector();
    const tables = await readTables(
      openFiles(files, "features", load),
      readFeatureTable,
      readProblems,
    );
    let genes;
    if (tables && features) {
      const { ids, symbols } = await load(features);
      const excluded = new Set(excludedRows);
      const retain = (items: string[]) => items.filter((_, row) => !excluded.has(row));
      const retained = { matrix: { rowIds: retain(ids) }, symbols: symbols && retain(symbols) };
      genes = matchProblems.runCheck(() => annotateFeatures(retained, tables, notes));
    }
    return {
      genes: genes && (await save(genes)),
      warnings: notes.warnings,
      readProblems: readProblems.items,
      matchProblems: matchProblems.items,
    };
  },
});
