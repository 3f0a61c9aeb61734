import type { Simulation } from "@metafactor/simulate";
import { writeMatrix, writeTable } from "./write";

/** Serializes the input files that a simulation's analysis refers to. */
export function serializeSimulatedInputs({
  studies,
  metaStudies,
  geneSets,
}: Simulation): { path: string; text: Iterable<string> }[] {
  return [
    ...[...studies, ...metaStudies].flatMap(({ files, expression, features, samples }) => [
      { path: files.expression, text: writeMatrix(expression, "feature") },
      ...(features
        ? [{ path: files.features!, text: writeTable(features.header, features.rows) }]
        : []),
      { path: files.samples, text: writeTable(samples.header, samples.rows) },
    ]),
    {
      path: geneSets.file,
      text: geneSets.sets.map(({ name, genes }) => `${[name, "", ...genes].join("\t")}\n`),
    },
  ];
}
