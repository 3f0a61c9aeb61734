// Resolves the names and id prefixes in a request to row ids.
import { createInputError } from "@metafactor/errors";
import { type Database, selectRows, type SqlFragment, sql } from "../sql";
import { isRunId } from "../store";
import { parseIdPrefix, createNotFoundError, quoteText, requireText } from "./request-parameters";
import { describeSignatures } from "./select-signatures";

const MAX_LISTED_MATCHES = 5;

async function matchRuns(database: Database, text: string, otherRunId?: string): Promise<string[]> {
  const prefix = parseIdPrefix(text);
  const selectIds = (condition: SqlFragment, limit: number) =>
    selectRows<{ id: string }>(
      database,
      sql`
        SELECT id FROM run WHERE ${condition}
        ORDER BY id IS NOT DISTINCT FROM ${otherRunId}::uuid, state = 'finished' DESC,
          created_at DESC, id DESC LIMIT ${limit}::int`,
    );
  let rows = await selectIds(
    prefix && isRunId(prefix) ? sql`id = ${prefix}::uuid` : sql`name = ${text}`,
    1,
  );
  if (rows.length === 0 && prefix) {
    rows = await selectIds(sql`starts_with(id::text, ${prefix})`, MAX_LISTED_MATCHES);
  }
  return rows.map(({ id }) => id);
}

/**
 * Resolves `reference` as an id, a name (the latest finished run, or else the latest run) or an id
 * prefix. A name resolves to `otherRunId` only if no other run has it.
 */
export async function resolveRun(
  database: Database,
  reference?: string,
  otherRunId?: string,
): Promise<string> {
  const text = requireText(reference, "a run");
  const ids = await matchRuns(database, text, otherRunId);
  if (ids.length === 0) throw createNotFoundError("run", text, "runs");
  if (ids.length === 1) return ids[0];
  throw createInputError({
    message: `Several runs start with ${quoteText(text)}.`,
    remedy: `Give more of the id: ${ids.join(", ")}.`,
  });
}

/**
 * Returns two distinct run ids. If `first` and `second` would resolve to the same run, a name
 * resolves to the latest other run.
 */
export async function resolveRunPair(
  database: Database,
  first?: string,
  second?: string,
): Promise<[string, string]> {
  const firstId = await resolveRun(database, first);
  const secondId = await resolveRun(database, second, firstId);
  if (secondId !== firstId) return [firstId, secondId];
  const otherId = await resolveRun(database, first, secondId);
  if (otherId !== secondId) return [otherId, secondId];
  throw createInputError({
    message: `${quoteText(first!)} and ${quoteText(second!)} are the same run, ${firstId}, which cannot be compared with itself.`,
    remedy: "Give two different runs. `metafactor query runs` lists their ids.",
  });
}

export function buildRunCondition(runId: string): SqlFragment {
  return sql`signature.id IN (
    SELECT signature_id FROM finding JOIN run USING (record_set_blob) WHERE run.id = ${runId}::uuid)`;
}

/** Resolves `reference` as a name, an id prefix or RUN/NAME, and returns the signature's row id. */
export async function resolveSignature(database: Database, reference?: string): Promise<number> {
  const text = requireText(reference, "a signature");
  async function* generateConditions() {
    yield sql`name = ${text}`;
    const prefix = parseIdPrefix(text);
    if (prefix) yield sql`starts_with(signature.hash, ${prefix})`;
    // The run name and the signature name may both contain slashes.
    for (const { index } of [...text.matchAll(/\//g)].slice(0, 10)) {
      const runs = await matchRuns(database, text.slice(0, index));
      if (runs.length === 1)
        yield sql`name = ${text.slice(index + 1)} AND ${buildRunCondition(runs[0])}`;
    }
  }
  for await (const condition of generateConditions()) {
    const rows = await selectRows<{ id: number }>(
      database,
      sql`SELECT id FROM signature WHERE ${condition} ORDER BY id DESC LIMIT ${MAX_LISTED_MATCHES}::int`,
    );
    if (rows.length === 1) return rows[0].id;
    if (rows.length === 0) continue;
    const choices = (await describeSignatures(database, rows)).map(
      ({ signature: { id, kind, runName } }) => `${id} (a ${kind} of ${quoteText(runName)})`,
    );
    throw createInputError({
      message: `Several signatures match ${quoteText(text)}.`,
      remedy: `Give RUN/NAME, or an id such as ${choices.join(", ")}.`,
    });
  }
  throw createNotFoundError("signature", text, "signatures");
}

/** Returns the row ids of every version of NAME, the latest first, or the row id of NAME@VERSION. */
export async function resolveStudy(database: Database, reference?: string): Promise<number[]> {
  const text = requireText(reference, "a study");
  const selectIds = (condition: SqlFragment) =>
    selectRows<{ id: number }>(
      database,
      sql`SELECT id FROM study_version WHERE ${condition} ORDER BY recency_rank`,
    );
  const versions = await selectIds(sql`name = ${text}`);
  if (versions.length > 0) return versions.map(({ id }) => id);

  const separatorIndex = text.lastIndexOf("@");
  const prefix = separatorIndex > 0 && parseIdPrefix(text.slice(separatorIndex + 1));
  const rows = prefix
    ? await selectIds(sql`name = ${text.slice(0, separatorIndex)} AND starts_with(hash, ${prefix})`)
    : [];
  if (rows.length === 0) throw createNotFoundError("stored study", text, "studies --all-versions");
  if (rows.length === 1) return [rows[0].id];
  const message = `Several versions match ${quoteText(text)}.`;
  throw createInputError({ message, remedy: "Give more of the version's digits." });
}
