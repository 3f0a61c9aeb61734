import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse, stringify } from "yaml";

/**
 * Writes `brief.yaml` beside the simulated analysis at `path`, with every stage but few iterations.
 * `methods` replaces the default methods of the meta-signature.
 */
export function writeMinimalAnalysis(path: string, methods?: string[]): void {
  const content = parse(readFileSync(path, "utf8"));
  const chains = { chains: 2, maxSweeps: 200 };
  Object.assign(content.signatures.experiment, chains);
  Object.assign(content.factors, chains, { restarts: 3, maxVariables: 60 });
  content.survival.iterations = 200;
  const pooled = ["cdna", "genechip"];
  Object.assign(content.metaSignature, { chains: 2, maxSweeps: 100, studies: pooled, sizes: [10] });
  content.metaSignature.methods = methods;
  content.validation = { studies: ["validation_half"], randomSignatures: 100 };
  for (const name of ["validation_full", "inkjet", "spotted"]) delete content.studies[name];
  content.name = "brief";
  writeFileSync(join(dirname(path), "brief.yaml"), stringify(content));
}
