import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { serializeSimulatedInputs } from "@metafactor/formats";
import { dimensionsBySize, simulateStudies } from "@metafactor/simulate";
import { stringify } from "yaml";
import { writeMinimalAnalysis } from "./minimal-analysis";

const sizes = {
  probes: 400,
  experimentProbes: 300,
  anchors: 1,
  factors: 4,
  largestFactor: 30,
  patients: { discovery: 60, validation: 40, halfArray: 40 },
  meta: {
    ...dimensionsBySize.small.meta,
    commonGenes: 80,
    partialGenes: 10,
    patients: [40, 40, 40, 40],
  },
};

/**
 * Writes studies much smaller than `simulate --size small`, and their `brief.yaml`, for platform
 * tests. `methods` replaces the default methods of the meta-signature.
 */
export function writeMinimalStudies(directory, methods?) {
  const simulation = simulateStudies({ size: "small", seed: 1 }, sizes);
  const yaml = stringify(simulation.analysis, { aliasDuplicateObjects: false });
  const files = [...serializeSimulatedInputs(simulation), { path: "analysis.yaml", text: [yaml] }];
  for (const { path, text } of files) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), [...text].join(""));
  }
  writeMinimalAnalysis(join(directory, "analysis.yaml"), methods);
}
