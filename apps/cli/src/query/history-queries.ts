// The `query` subcommands about provenance and differences between runs.
import type { QueryClient, RunStatus, Signature } from "@metafactor/api";
import { MetafactorError } from "@metafactor/errors";
import type { Command } from "commander";
import {
  type PropertyRow,
  createPropertyColumns,
  formatFullName,
  formatShortRunId,
} from "./columns";
import { defineQuery } from "./define-query";
import { formatSignatureHeading } from "./list-queries";
import { createQueryTable } from "./table";

const formatRun = ({ name, runId, state }: RunStatus) =>
  `${name} (${formatShortRunId(runId)}), ${state}`;

export function defineHistoryQueries(query: Command): void {
  defineQuery(query, "provenance <run-or-signature>", {
    summary: "What produced a run's results, or a signature",
    example: "provenance hypoxia/F1",
    async execute({ queries, operands: [reference] }) {
      const json = await fetchProvenance(queries, reference);
      const { status, workflow, seed, inputs, studies, settings, tasks, signature } = json;
      const { runId, name, state, createdAt, endedAt, version } = status;
      const runProperties = {
        id: runId,
        name,
        workflow,
        state,
        started: createdAt,
        ended: endedAt,
      };
      const rows = [
        ...Object.entries({ ...runProperties, release: version, seed: seed?.toString() }).map(
          ([name, value]): PropertyRow => ["run", name, value],
        ),
        ...inputs.map(({ file, sha256 }): PropertyRow => ["input", file, sha256]),
        ...studies.map(({ name, version }): PropertyRow => ["study", name, version]),
        ...settings.map(({ path, valueJson }): PropertyRow => ["setting", path, valueJson]),
        ...tasks.map(({ kind, version, count }): PropertyRow => [
          "task",
          kind,
          `${count} of version ${version}`,
        ]),
      ];
      const heading = signature ? [formatSignatureHeading(signature)] : [];
      return { json, table: createQueryTable(createPropertyColumns(["value"]), rows), heading };
    },
  });

  defineQuery(query, "diff <first> <second>", {
    summary: "How two runs differ, in their inputs, settings and results",
    example: "diff 0b9d6a1e 7c41f0aa",
    async execute({ queries, operands: [first, second] }) {
      const json = await queries.diffRuns({ first, second });
      const formatSignature = (signature?: Signature) =>
        signature && `${formatFullName(signature)} ${signature.id}`;
      const changed = json.signatures.filter(({ first, second }) => first?.id !== second?.id);
      const rows = [
        ...json.differences.map(({ section, name, first, second }): PropertyRow => [
          section,
          name,
          first,
          second,
        ]),
        ...changed.map(({ first, second, similarity, direction }): PropertyRow => {
          const { kind, name } = (first ?? second)!;
          const comparison = first && second ? [similarity, direction] : [];
          return [kind, name, formatSignature(first), formatSignature(second), ...comparison];
        }),
      ];
      return {
        json,
        table: createQueryTable(
          createPropertyColumns(["first", "second", "similarity", "direction"], 32),
          rows,
        ),
        heading: [
          `First: ${formatRun(json.first)}`,
          `Second: ${formatRun(json.second)}`,
          `Signatures that are the same in both: ${json.signatures.length - changed.length}`,
        ],
        empty: "Their inputs, settings and results are identical.",
      };
    },
  });
}

/** Resolves `reference` as a run or, failing that, as a signature. */
async function fetchProvenance(queries: QueryClient, reference: string) {
  const isNotFound = (error: unknown) =>
    error instanceof MetafactorError && error.code === "not-found";
  for (const request of [{ run: reference }, { signature: reference }]) {
    try {
      return await queries.getProvenance(request);
    } catch (error) {
      if (!isNotFound(error)) throw error;
    }
  }
  const message = `There is no run or signature ${JSON.stringify(reference.slice(0, 80))}.`;
  const remedy = "`metafactor query runs` and `metafactor query signatures` list them.";
  throw new MetafactorError("not-found", [{ message, remedy }]);
}
