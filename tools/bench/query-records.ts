// Simulated results of many runs. As in real use, a few genes and modules recur in most runs.
import { computeWaldRatio } from "@metafactor/inference";
import { createRange, computeSum } from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import type { ResultRecords, SignatureRecord } from "@metafactor/records";

const [GENES, MODULES, MODULE_GENES, STUDIES] = [20_000, 200, 300, 60];
export const LOADINGS_PER_RUN = 5000;

/** The signatures of each run, with their relative sizes. */
const SIGNATURES = [
  ...createRange(3).map((index) => ({
    kind: "signature" as const,
    name: `term_${index + 1}`,
    size: 6,
  })),
  ...createRange(20).map((index) => ({ kind: "factor" as const, name: `F${index + 1}`, size: 1 })),
  ...["poe", "recommended"].map((name) => ({ kind: "meta-signature" as const, name, size: 6 })),
];

/**
 * Draws a rank below `count` from a Zipf distribution, with probability proportional to 1 / (rank +
 * `offset`).
 */
function drawZipfRank(random: RandomGenerator, count: number, offset: number): number {
  return Math.floor(offset * Math.expm1(random.drawUniform() * Math.log1p(count / offset)));
}

export const drawGene = (random: RandomGenerator) => `G${drawZipfRank(random, GENES, 20)}`;

const moduleRandom = new RandomGenerator("modules");
const modules = createRange(MODULES).map(() => ({
  genes: createRange(MODULE_GENES).map(
    () => [drawGene(moduleRandom), moduleRandom.drawNormal()] as const,
  ),
  logHazardRatio: 0.2 * moduleRandom.drawNormal(),
}));

export function drawRecords(run: number): ResultRecords {
  const random = new RandomGenerator(`run ${run}`);
  const first = random.drawInteger(STUDIES);
  const names = createRange(4 + random.drawInteger(10)).map(
    (index) => `study_${(first + 7 * index) % STUDIES}`,
  );
  const relativeSizes = SIGNATURES.map(({ size }) => size * Math.exp(0.6 * random.drawNormal()));
  const sizes = relativeSizes.map((relativeSize) =>
    Math.ceil((LOADINGS_PER_RUN * relativeSize) / computeSum(relativeSizes)),
  );
  sizes[sizes.indexOf(Math.max(...sizes))] -= computeSum(sizes) - LOADINGS_PER_RUN;

  const signatures = SIGNATURES.map(({ kind, name }, index): SignatureRecord => {
    const module = modules[drawZipfRank(random, MODULES, 5)];
    const sign = kind === "factor" && random.drawUniform() < 0.5 ? -1 : 1;
    const genes = new Map<string, number>();
    for (const [gene, weight] of module.genes.slice(0, 0.7 * sizes[index])) {
      genes.set(gene, sign * weight + 0.3 * random.drawNormal());
    }
    while (genes.size < sizes[index]) genes.set(drawGene(random), 0.3 * random.drawNormal());
    const symbols = [...genes.keys()];
    const validations = names.slice(1).map((study) => {
      const standardError = 0.08 + 0.1 * random.drawUniform();
      const logHazardRatio = sign * module.logHazardRatio + standardError * random.drawNormal();
      const { pValue } = computeWaldRatio(logHazardRatio, standardError)!;
      const counts = { sampleCount: 200, eventCount: 70, coverage: 0.9, concordance: 0.6 };
      return { study, ...counts, logHazardRatio, standardError, pValue };
    });
    const loadings = {
      symbols,
      features: symbols.map((symbol) => `${symbol}_at`),
      weights: [...genes.values()],
      probabilities: symbols.map(() => 0.5 + 0.5 * random.drawUniform()),
    };
    return { kind, name, studies: [names[0]], loadings, scores: [], validations };
  });
  const studies = names.map((name) => ({
    name,
    content: name,
    definition: {},
    files: [name],
    columns: [],
    samples: createRange(200).map((index) => `${name}_${index}`),
    featureCount: GENES,
    patientCount: 200,
    eventCount: 70,
  }));
  return { studies, signatures };
}
