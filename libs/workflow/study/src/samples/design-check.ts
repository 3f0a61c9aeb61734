import { formatNameList } from "@metafactor/analysis";
import { createInputError, type Problem } from "@metafactor/errors";
import { centerVector, type Matrix, getRows, LinearSpan, hasVariation } from "@metafactor/matrix";
import { formatCount } from "../diagnostics/diagnostics";
import { throwIfErrors, type SourceLocation } from "../diagnostics/problems";

const MAX_COLUMNS = 200;

/** Throws unless the effect of every term of `design` (terms × samples) is identifiable. */
export function checkDesign(design: Matrix, locateTerm: (term: number) => SourceLocation): void {
  const { rowIds: names, columnIds: samples } = design;
  if (names.length > MAX_COLUMNS) {
    const message = `The design has ${names.length} columns, and the limit is ${MAX_COLUMNS}.`;
    throw createInputError({ ...locateTerm(MAX_COLUMNS), message, remedy: "Use fewer terms." });
  }
  const rows = getRows(design);
  const centred = rows.map((row) => centerVector(row.slice()));
  const isInSpan = (terms: number[], term: number) => {
    const span = new LinearSpan();
    for (const other of terms) span.add(centred[other]);
    return !span.add(centred[term]);
  };

  const problems: Problem[] = [];
  const independent: number[] = [];
  const span = new LinearSpan();
  rows.forEach((row, term) => {
    const report = (message: string, remedy: string) =>
      problems.push({
        ...locateTerm(term),
        message: `The term ${formatNameList([names[term]])} ${message}`,
        remedy,
      });
    if (names.indexOf(names[term]) < term) report("appears twice.", "Rename one.");
    else if (row.every((value) => value === 0))
      report("matches no sample.", "Correct or remove it.");
    else if (!hasVariation(row)) {
      report("is the same for every sample.", "Remove it: each gene's mean is always fitted.");
    } else if (span.add(centred[term])) independent.push(term);
    else if (problems.length < 3) {
      const collinearTerms = independent.filter(
        (other) =>
          !isInSpan(
            independent.filter((candidate) => candidate !== other),
            term,
          ),
      );
      report(
        `is collinear with ${formatNameList(
          collinearTerms.map((other) => names[other]),
          20,
        )}.`,
        "Remove one of them; some samples must be in no term, as the baseline.",
      );
    }
  });
  throwIfErrors(problems);
  if (samples.length < names.length + 2) {
    throw createInputError({
      ...locateTerm(names.length - 1),
      message: `A design of ${formatCount(names.length, "column")} leaves none of its ${samples.length} samples to estimate the noise variance.`,
      remedy: "Add replicates, or merge terms.",
    });
  }
}
