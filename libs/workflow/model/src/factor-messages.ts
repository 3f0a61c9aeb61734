import type { v1 } from "@metafactor/contracts";
import { type Matrix, createMatrixFromRows, getRow } from "@metafactor/matrix";
import { toJoinBy, toJoinKey } from "./join-key";
import type { FactorModel } from "./types";

export function toFactorMessage({ joinBy, probes, projection, risk }: FactorModel): v1.ISavedModel {
  const { genes, signatures, factors, anchors } = projection;
  const { loadings, mixture } = factors;
  return {
    joinKey: toJoinKey(joinBy),
    genes: genes.ids.map((key, gene) => ({
      key,
      feature: probes[gene].feature,
      symbol: probes[gene].symbol ?? "",
      mean: genes.means[gene],
      spread: genes.spreads[gene],
    })),
    factors: {
      factorNames: loadings.columnIds,
      variables: loadings.rowIds.map((id, row) => ({
        id,
        isSignature: anchors.includes(id),
        loadings: [...getRow(loadings, row)],
        noiseVariance: factors.noiseVariance[row],
      })),
      signatures: signatures.weights.rowIds.map((name, term) => ({
        name,
        weights: [...getRow(signatures.weights, term)],
        covariances: [...getRow(signatures.covariances, term)],
        mean: signatures.means[term],
        spread: signatures.spreads[term],
      })),
      mixture: mixture ? { mass: mixture.mass, scores: [...mixture.scores] } : undefined,
      risk,
    },
  };
}

/**
 * Whether the dimensions, names and values of `saved` are consistent. Another program may have
 * written it.
 */
export function isValidFactorMessage(
  { genes }: v1.SavedModel,
  saved: v1.SavedFactorModel,
): boolean {
  const { factorNames: names, variables, signatures, mixture, risk } = saved;
  const isFiniteVector = (values: number[], length: number) =>
    values.length === length && values.every(Number.isFinite);
  const terms = signatures.map(({ name }) => name);
  return (
    names.length > 0 &&
    variables.every(
      ({ id, isSignature, loadings, noiseVariance }) =>
        isFiniteVector(loadings, names.length) &&
        noiseVariance > 0 &&
        (!isSignature || terms.includes(id)),
    ) &&
    signatures.every(
      ({ weights, covariances }) =>
        isFiniteVector(weights, genes.length) && isFiniteVector(covariances, genes.length),
    ) &&
    (!mixture || (mixture.mass > 0 && mixture.scores.length % names.length === 0)) &&
    risk.every(({ name }) => names.includes(name) || terms.includes(name))
  );
}

export function fromFactorMessage(
  { genes, joinKey }: v1.SavedModel,
  saved: v1.SavedFactorModel,
  components?: Matrix,
): FactorModel {
  const { factorNames: names, variables, signatures, mixture, risk } = saved;
  const ids = genes.map(({ key }) => key);
  const getScales = (items: { mean: number; spread: number }[]) => ({
    means: Float64Array.from(items, ({ mean }) => mean),
    spreads: Float64Array.from(items, ({ spread }) => spread),
  });
  const createGeneMatrix = (field: "weights" | "covariances") =>
    createMatrixFromRows(
      signatures.map(({ name }) => name),
      ids,
      signatures.map((signature) => signature[field]),
    );
  return {
    joinBy: toJoinBy(joinKey),
    probes: genes.map(({ feature, symbol }) => ({ feature, symbol: symbol || null })),
    projection: {
      genes: { ids, ...getScales(genes) },
      signatures: {
        weights: createGeneMatrix("weights"),
        covariances: createGeneMatrix("covariances"),
        ...getScales(signatures),
      },
      factors: {
        loadings: createMatrixFromRows(
          variables.map(({ id }) => id),
          names,
          variables.map(({ loadings }) => loadings),
        ),
        noiseVariance: Float64Array.from(variables, ({ noiseVariance }) => noiseVariance),
        mixture: mixture ? { mass: mixture.mass, scores: Float64Array.from(mixture.scores) } : null,
      },
      anchors: variables.filter(({ isSignature }) => isSignature).map(({ id }) => id),
      components,
    },
    risk: risk.map(({ name, centre, spread, coefficient }) => ({
      name,
      centre,
      spread,
      coefficient,
    })),
  };
}
