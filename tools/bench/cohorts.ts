// Real cohorts, which are not in the repository.
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { computeStandardScores, findCommonGenes, type PoolCohort } from "@metafactor/classifier";
import { alignOutcomes } from "@metafactor/evaluation";
import { parseNumericColumn, readMatrix, readTable } from "@metafactor/formats";
import { createRange, selectRowsById } from "@metafactor/matrix";
import { imputeMissingValues } from "@metafactor/normalize";
import { withPeer } from "./peers/peer";

export const COHORT_DIRECTORY = { name: "The cohort directory", variable: "BENCH_COHORTS" };

export type CommonGeneCohort = Pick<PoolCohort, "values" | "years" | "events">;

export async function listDirectories(path: string): Promise<string[]> {
  const entries = await readdir(path, { withFileTypes: true });
  return entries.flatMap((entry) => (entry.isDirectory() ? entry.name : [])).sort();
}

async function readCohort(directory: string) {
  const readNamedBytes = async (name: string) => ({
    name,
    bytes: await readFile(join(directory, name)),
  });
  const { matrix } = await readMatrix(await readNamedBytes("expression.tsv.gz"));
  const table = await readTable(await readNamedBytes("samples.tsv"));
  const parseColumn = (name: string) =>
    parseNumericColumn(table, table.header.indexOf(name), createRange(table.rows.length));
  const samples = table.rows.map(([id]) => id);
  const known = { samples, years: parseColumn("years"), events: parseColumn("event") };
  return { matrix, ...alignOutcomes(matrix.columnIds, known) };
}

/**
 * The cohorts in `$BENCH_COHORTS/cancer`, as standard scores of their common genes. Undefined if the
 * variable is unset.
 */
export function readCommonGeneCohorts(cancer: string) {
  return withPeer(COHORT_DIRECTORY, async (root) => {
    const cohorts = await Array.fromAsync(await listDirectories(join(root, cancer)), (name) =>
      readCohort(join(root, cancer, name)),
    );
    const genes = findCommonGenes(cohorts.map(({ matrix }) => matrix.rowIds));
    return cohorts.map(({ matrix, ...outcomes }) => ({
      ...outcomes,
      values: computeStandardScores(imputeMissingValues(selectRowsById(matrix, genes))),
    }));
  });
}
