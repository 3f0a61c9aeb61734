import { createRange } from "@metafactor/matrix";
import type { RandomGenerator } from "@metafactor/mcmc";
import type { SimulationDimensions } from "./sizes";
import {
  drawUniformBetween,
  drawLogNormal,
  formatNumberedId,
  sampleWithoutReplacement,
} from "./variates";

export interface Probe {
  id: string;
  gene: number;
  /** The multiplier of the gene's signal in this probe, from 0 to 1. */
  sensitivity: number;
  /** The typical mean and standard deviation in tumors, in log2 units. */
  level: number;
  spread: number;
}

/** The microarray that all studies share. A gene's probes are contiguous. */
export interface Platform {
  probes: Probe[];
  /** The number of probes of each gene. */
  probeCounts: number[];
  /** A gene with four probes, then two genes with one each. */
  prognosticGenes: number[];
  prognosticProbes: Probe[];
  /** The probes that the cell line expresses. */
  experimentProbes: Probe[];
  /** The probes of a half-size array, which has three of the prognostic probes. */
  halfOfProbes: Probe[];
}

/** The fractions of genes that have one, two, three and four probes. */
const PROBES_PER_GENE = [0.55, 0.27, 0.12, 0.06];

export function getGeneSymbol(gene: number): string {
  return formatNumberedId("SYNTH", gene, 5);
}

export function drawPlatform(size: SimulationDimensions, random: RandomGenerator): Platform {
  const probeCounts: number[] = [];
  for (
    let remaining = size.probes;
    remaining > 0;
    remaining -= probeCounts[probeCounts.length - 1]
  ) {
    probeCounts.push(Math.min(remaining, 1 + random.drawCategorical(PROBES_PER_GENE)));
  }
  const findGenesByProbeCount = (count: number) =>
    createRange(probeCounts.length).filter((gene) => probeCounts[gene] === count);
  const prognosticGenes = [
    ...sampleWithoutReplacement(random, findGenesByProbeCount(4), 1),
    ...sampleWithoutReplacement(random, findGenesByProbeCount(1), 2),
  ];

  const probes = probeCounts
    .flatMap((count, gene) =>
      createRange(count).map((rank) => ({
        gene,
        sensitivity:
          rank === 0 ? 1 : drawUniformBetween(random, gene === prognosticGenes[0] ? 0.9 : 0.5, 1),
        level: 4.5 + 9 * random.drawBeta(2, 4),
        spread: drawLogNormal(random, 0.45, 0.35),
      })),
    )
    .map((probe, index) => ({ id: `${formatNumberedId("sim", index, 5)}_at`, ...probe }));

  const prognosticProbes = prognosticGenes.flatMap((gene) =>
    probes.filter((probe) => probe.gene === gene),
  );
  const otherProbes = probes.filter((probe) => !prognosticProbes.includes(probe));
  const drawSubset = (count: number, required: Probe[]) => {
    const chosen = new Set([
      ...required,
      ...sampleWithoutReplacement(random, otherProbes, count - required.length),
    ]);
    return probes.filter((probe) => chosen.has(probe));
  };
  return {
    probes,
    probeCounts,
    prognosticGenes,
    prognosticProbes,
    experimentProbes: drawSubset(size.experimentProbes, prognosticProbes),
    halfOfProbes: drawSubset(
      size.probes / 2,
      prognosticProbes.filter((_, index) => index % 2 === 0),
    ),
  };
}
