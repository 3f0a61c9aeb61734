import { computeSum, createRange } from "@metafactor/matrix";
import { type OutcomeCoding, getUserCodedEvents } from "./outcome-type";
import type { RocCurve } from "./types";

/**
 * The ROC curve for detecting the user's event: by a high risk score or, if it is favourable, by a
 * low one. Tied scores give a diagonal segment. Returns null unless both classes occur.
 */
export function computeRocCurve(
  risk: ArrayLike<number>,
  events: ArrayLike<number>,
  coding: OutcomeCoding,
): RocCurve | null {
  const isCase = getUserCodedEvents(events, coding);
  const caseCount = computeSum(isCase);
  const controlCount = isCase.length - caseCount;
  if (caseCount === 0 || controlCount === 0) return null;
  const direction = coding.isFavorable ? 1 : -1;
  const order = createRange(risk.length).sort((a, b) => direction * (risk[a] - risk[b]));
  const [x, y] = [[0], [0]];
  let truePositives = 0;
  order.forEach((patient, rank) => {
    truePositives += isCase[patient];
    if (risk[patient] === risk[order[rank + 1]]) return;
    x.push((rank + 1 - truePositives) / controlCount);
    y.push(truePositives / caseCount);
  });
  // Points within a horizontal or vertical segment are redundant.
  const isVertex = (_: number, i: number) => x[i - 1] !== x[i + 1] && y[i - 1] !== y[i + 1];
  return { falsePositiveRates: x.filter(isVertex), sensitivities: y.filter(isVertex) };
}
