import {
  addScaledVector,
  createMatrix,
  computeDotProduct,
  createRange,
  getRows,
  scaleVector,
} from "@metafactor/matrix";
import type { RandomGenerator } from "@metafactor/mcmc";
import { UNITS_PER_YEAR, type TimeUnit } from "./patients";
import type { SimulatedStudy, GroundTruth } from "./types";
import {
  drawUniformBetween,
  drawHeavyTailed,
  drawLogNormal,
  formatNumberedId,
  drawSeparatedMixture,
  roundToDecimals,
  sampleWithoutReplacement,
  drawSign,
  drawSkewed,
} from "./variates";

export interface MetaPlan {
  /** The numbers of genes on every platform, and on only some platforms. */
  commonGenes: number;
  partialGenes: number;
  patients: number[];
  /**
   * Modules of correlated genes: their fraction of all genes, and their log hazard ratio per SD. A
   * `switched` module is far from its baseline level in a fifth of the tumors, as the POE model
   * assumes.
   */
  modules: { share: number; effect: number; switched?: boolean }[];
}

/** Modules of decreasing size that are independent of the outcome. */
export function createNullModules(count: number): MetaPlan["modules"] {
  return createRange(count).map((rank) => ({ share: 0.25 / (1 + 0.7 * rank), effect: 0 }));
}

export interface MetaStudies {
  studies: (SimulatedStudy & { unit: TimeUnit })[];
  modules: GroundTruth["modules"];
  genes: string[];
}

/**
 * Studies cycle through these platforms: two-color ratios and one-color intensities, on several
 * scales.
 */
const PLATFORMS = [
  { name: "cdna", unit: "months", level: 0, spread: 0.9, coverage: 0.3, baseline: 9 },
  { name: "inkjet", unit: "years", level: 0, spread: 0.2, coverage: 0.8, baseline: 12 },
  { name: "spotted", unit: "days", level: 0, spread: 0.6, coverage: 0.4, baseline: 14 },
  { name: "genechip", unit: "months", level: 8, spread: 0.5, coverage: 0.7, baseline: 18 },
] as const;
const MAX_EXPLAINED_FRACTION = 0.8;
const NODE_EFFECT = 0.7;

/** Simulates cohorts on different platforms, as in Shen et al. (2004), with gene symbols as ids. */
export function drawMetaStudies(plan: MetaPlan, random: RandomGenerator): MetaStudies {
  const { commonGenes, partialGenes, modules } = plan;
  const genes = createRange(commonGenes + partialGenes).map((gene) =>
    formatNumberedId("META", gene, 5),
  );
  const loadings = genes.map(() => new Float64Array(modules.length));
  modules.forEach(({ share: fraction, switched }, module) => {
    const minLoading = switched ? 0.7 : 0.25;
    for (const row of sampleWithoutReplacement(
      random,
      loadings,
      Math.ceil(fraction * genes.length),
    )) {
      row[module] =
        drawSign(random, 0.3) * (minLoading + (0.9 - minLoading) * random.drawBeta(1.5, 1.8));
    }
  });
  for (const row of loadings)
    scaleVector(row, Math.min(1, Math.sqrt(MAX_EXPLAINED_FRACTION / computeDotProduct(row, row))));

  const platforms = plan.patients.map((_, study) => PLATFORMS[study % PLATFORMS.length]);
  const measured = genes.map((_, gene) => {
    const absentFrom = gene < commonGenes ? -1 : random.drawInteger(platforms.length);
    return platforms.map(
      ({ coverage }, study) =>
        gene < commonGenes || (study !== absentFrom && random.drawUniform() < coverage),
    );
  });

  const studies = platforms.map(({ name, unit, level, spread: sd, baseline }, study) => {
    const ids = createRange(plan.patients[study]).map((i) => formatNumberedId(`${name}_`, i, 3));
    const scores = modules.map(({ switched }, module) => {
      const draw = switched
        ? drawSeparatedMixture
        : module % 3 === 1
          ? drawSkewed
          : () => random.drawNormal();
      return Float64Array.from(ids, () => draw(random));
    });
    const studyGenes = createRange(genes.length).filter((gene) => measured[gene][study]);
    const expression = createMatrix(
      studyGenes.map((gene) => genes[gene]),
      ids,
    );
    const sampleEffects = ids.map(() => 0.1 * random.drawNormal());
    getRows(expression).forEach((values, row) => {
      const sensitivity = random.drawUniform() < 0.1 ? 0 : drawUniformBetween(random, 0.6, 1);
      const loading = loadings[studyGenes[row]].map((value) => sensitivity * value);
      loading.forEach(
        (value, module) => value !== 0 && addScaledVector(values, scores[module], value),
      );
      const noise = Math.sqrt(1 - computeDotProduct(loading, loading));
      const [center, unit] = [level + sd * random.drawNormal(), drawLogNormal(random, sd, 0.3)];
      for (let i = 0; i < values.length; i++) {
        values[i] = roundToDecimals(
          center + unit * (values[i] + sampleEffects[i] + noise * drawHeavyTailed(random)),
          3,
        );
      }
    });

    const rows = ids.map((id, i) => {
      const node = Number(random.drawUniform() < 0.45);
      const logHazard = modules.reduce(
        (total, { effect }, module) => total + effect * scores[module][i],
        NODE_EFFECT * node,
      );
      const relapse = -baseline * Math.log(random.drawUniform()) * Math.exp(-logHazard);
      const censoringTime = drawUniformBetween(random, 2, 11);
      return [
        id,
        roundToDecimals(0.01 + Math.min(relapse, censoringTime) * UNITS_PER_YEAR[unit], 2),
        Number(relapse <= censoringTime),
        node,
      ];
    });
    const files = { expression: `${name}/expression.tsv`, samples: `${name}/samples.tsv` };
    return {
      name,
      unit,
      files,
      expression,
      samples: { header: ["sample", unit, "relapse", "node"], rows },
    };
  });

  return {
    studies,
    genes,
    modules: modules.map(({ effect }, module) => {
      const members = createRange(genes.length).filter((gene) => loadings[gene][module] !== 0);
      return {
        name: formatNumberedId("module_", module, 2),
        logHazardRatio: effect,
        genes: members.map((gene) => genes[gene]),
        loadings: members.map((gene) => roundToDecimals(loadings[gene][module], 3)),
      };
    }),
  };
}
