import { createMatrix, createRange } from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";

const MODULE_COUNT = 6;

/**
 * Simulates a study of `patients`. A patient number has the same tumor and record in every study.
 */
export function simulateStudy(name, patients, { genes = 300, noise = 0.6, records = false } = {}) {
  const samples = patients.map((_, index) => `${name}${index}`);
  const expression = createMatrix(
    createRange(genes).map((gene) => `g${gene}`),
    samples,
  );
  const platform = new RandomGenerator(`platform ${name}`);
  const offsets = createRange(genes).map(() => 8 + platform.drawNormal());
  const clinicalRecords = patients.map((patient, column) => {
    const patientRandom = new RandomGenerator(`patient ${patient}`);
    const modules = createRange(MODULE_COUNT).map(() => 2 * patientRandom.drawNormal());
    const record = [
      30 + patientRandom.drawInteger(50),
      5 + patientRandom.drawInteger(40),
      1 + patientRandom.drawInteger(3),
      patientRandom.drawUniform(),
    ];
    offsets.forEach((offset, gene) => {
      expression.values[gene * samples.length + column] =
        offset +
        modules[gene % MODULE_COUNT] +
        patientRandom.drawNormal() +
        noise * platform.drawNormal();
    });
    return record;
  });
  const [age, size, grade, fraction] = createRange(4).map((index) =>
    Float64Array.from(clinicalRecords, (record) => (records ? record[index] : NaN)),
  );
  const followUp = fraction.map((value) => 15 * value);
  return { expression, samples, ids: samples, facts: { age, size, grade }, followUp };
}

export const createSequence = (first, count) => createRange(count).map((index) => first + index);
