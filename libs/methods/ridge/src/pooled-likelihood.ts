import { createLikelihood, type Likelihood, type StudyPool } from "@metafactor/classifier";
import { computeSum } from "@metafactor/matrix";

/**
 * The likelihood of all patients, stratified by study. `isIncluded` takes an index into the
 * concatenated patients of `pool`.
 */
export function createPooledLikelihood(
  pool: StudyPool,
  isIncluded: (patient: number) => boolean = () => true,
): Likelihood {
  let patientCount = 0;
  const strata = pool.studies.flatMap(({ cohort: { years, events } }) => {
    const [start, end] = [patientCount, (patientCount += events.length)];
    const included = events.map((event, i) => (isIncluded(start + i) ? event : NaN));
    if (!included.includes(1)) return [];
    return { start, end, evaluate: createLikelihood({ years, events: included }) };
  });
  return (predictors) => {
    const residuals = new Float64Array(patientCount);
    const points = strata.map(({ start, end, evaluate }) => {
      const point = evaluate(predictors.subarray(start, end));
      residuals.set(point.residuals, start);
      return point;
    });
    return {
      logLikelihood: computeSum(points.map(({ logLikelihood }) => logLikelihood)),
      residuals,
      multiplyByInformation(out, values) {
        out.fill(0);
        strata.forEach(({ start, end }, index) =>
          points[index].multiplyByInformation(
            out.subarray(start, end),
            values.subarray(start, end),
          ),
        );
      },
    };
  };
}
