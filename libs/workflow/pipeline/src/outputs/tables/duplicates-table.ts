import type { ScreenedPair } from "@metafactor/validation";
import { createTable, type TableFile } from "./tables";

export function createDuplicatesTable(pairs: ScreenedPair[]): TableFile {
  const header = "study_a sample_a study_b sample_b correlation evidence agreeing differing action";
  const rows = pairs.flatMap(({ studies: [a, b], matches }) =>
    matches.map(({ samples, correlation, evidence, agreeing, differing }) => [
      a,
      samples[0],
      b,
      samples[1],
      correlation,
      evidence,
      ...[agreeing, differing].map((fields) => fields.join(",") || null),
      a === b ? "counted once" : "sample_b left out",
    ]),
  );
  return createTable("duplicates.tsv", header, rows);
}
