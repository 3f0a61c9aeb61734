import { formatNameList, readStoredStudy } from "@metafactor/analysis";
import type { QueryClient } from "@metafactor/api";
import { createInputError } from "@metafactor/errors";
import {
  type ProjectionInput,
  type ProjectionResult,
  type ProjectionRow,
} from "@metafactor/pipeline";
import {
  formatStudyVersion,
  formatRatio,
  getOutcomeTerms,
  getRatioTerms,
} from "@metafactor/messages";
import type { Command } from "commander";
import { z } from "zod";
import { collectPages } from "../query/pagination";
import { type QueryColumn, createQueryTable } from "../query/table";
import {
  rethrowNotFoundAsInputError,
  loadResultFiles,
  requireWorkspace,
  withWorkspace,
} from "../steps/connection";
import { defineCommand } from "./command";

const MAX_STUDIES = 200;

const getResults = (rows: ProjectionRow[]) =>
  rows.flatMap(({ risk }) => (risk?.patients ? risk : []));

const columns: QueryColumn<ProjectionRow>[] = [
  { name: "model", getValue: ({ model }) => model },
  { name: "study", getValue: ({ study }) => study },
  { name: "version", getValue: ({ studyVersion }) => studyVersion },
  { name: "samples", getValue: ({ samples }) => samples },
  {
    name: "events",
    getValue: ({ risk }) => risk?.events,
    getHeading: (rows) => `${getOutcomeTerms(getResults(rows)).event}s`,
  },
  {
    name: "concordance",
    getValue: ({ risk }) => risk?.concordance?.value,
    getHeading: (rows) => (getOutcomeTerms(getResults(rows)).isBinary ? "auc" : "concordance"),
  },
  {
    name: "hazard_ratio",
    getValue: ({ risk }) =>
      risk?.oddsRatio
        ? `OR ${formatRatio(risk.oddsRatio)}`
        : risk?.hazardRatio && formatRatio(risk.hazardRatio),
    getHeading: (rows) => getRatioTerms(getResults(rows)).ratioField,
  },
  { name: "note", getValue: ({ note }) => note },
];

export function configureCommand(command: Command): void {
  command.argument("<run>", "A finished run's name or id prefix");
  defineCommand(command, {
    settings: z.strictObject({
      studies: z
        .array(z.string().min(1))
        .optional()
        .describe("The studies to test, each as NAME or NAME@VERSION"),
      methods: z
        .array(z.string().min(1))
        .optional()
        .describe("The methods to test; by default factor-model and recommended"),
    }),
    example: "project-stored hypoxia --out projected",
    out: "projected",
    uses: ["threads", "workspace", "server"],
    async action(invocation) {
      requireWorkspace(invocation);
      return withWorkspace(invocation, async (workspace) => {
        const input = await workspace
          .withApi(({ queries }) =>
            createProjectionInput(queries, invocation.operands[0], invocation.settings.studies),
          )
          .catch(rethrowNotFoundAsInputError);
        const { runId, result } = await workspace.runWorkflow<ProjectionResult>(
          "projection",
          { ...input, methods: invocation.settings.methods },
          invocation.execution,
        );
        const files = await invocation.write(await loadResultFiles(workspace, result.files));
        const { projections } = result.headlines;
        return {
          lines: [
            ...createQueryTable(columns, projections).lines,
            "",
            ...files.map((file) => `Wrote ${file}`),
          ],
          warnings: result.warnings,
          json: { runId, projections, files },
        };
      });
    },
  });
}

async function createProjectionInput(
  queries: QueryClient,
  run: string,
  selectedStudies?: string[],
): Promise<ProjectionInput> {
  const { status, files, records, signatures, studies: runStudies } = await queries.getRun({ run });
  const models = files.filter(({ path }) => path.endsWith(".mfm"));
  if (models.length === 0 || !records) {
    const reason = status.state === "finished" ? "fitted no model" : `is ${status.state}`;
    throw createInputError({
      message: `The run ${formatNameList([status.name])} ${reason}.`,
      remedy: "Name a finished run of an analysis with `factors` or `metaSignature`.",
    });
  }
  const listAllStudies = async () =>
    (await collectPages(Infinity, queries.listStudies, ({ studies }) => studies)).items.map(
      formatStudyVersion,
    );
  const requestedStudies = selectedStudies ?? (await listAllStudies());
  // A study that a signature was estimated from is always used in its training version.
  const sources = runStudies.filter(({ name }) =>
    signatures.some(({ studies }) => studies.includes(name)),
  );
  const trainingStudies = sources.filter(({ name }) =>
    signatures.some(({ kind, studies }) => kind !== "signature" && studies.includes(name)),
  );
  const studies = new Map<string, Awaited<ReturnType<QueryClient["getStudy"]>>>();
  const requestedVersions = new Map<string, string>();
  for (const [index, study] of [
    ...requestedStudies,
    ...trainingStudies.map(({ name }) => name),
  ].entries()) {
    let stored = await queries.getStudy({ study });
    const { name, version } = stored.study;
    if ((requestedVersions.get(name) ?? version) !== version) {
      if (index >= requestedStudies.length) continue;
      const message = `Two versions of ${formatNameList([name])} are given.`;
      throw createInputError({ message, remedy: "Project onto one at a time." });
    }
    requestedVersions.set(name, version);
    const source = sources.find((candidate) => candidate.name === name);
    if (source) stored = await queries.getStudy({ study: formatStudyVersion(source) });
    if (studies.set(name, stored).size > MAX_STUDIES) {
      const message = `A projection takes at most ${MAX_STUDIES} studies.`;
      throw createInputError({ message, remedy: "Choose some with --studies." });
    }
  }
  const otherSources = sources
    .filter(({ name }) => !studies.has(name))
    .map(async (source) =>
      readStoredStudy(await queries.getStudy({ study: formatStudyVersion(source) })),
    );
  return {
    name: `${status.name} on stored studies`,
    run: status.runId,
    records: { blob: records },
    models: models.map(({ blob }) => ({ blob })),
    studies: [...studies.keys()].sort().map((name) => readStoredStudy(studies.get(name)!)),
    sources: await Promise.all(otherSources),
    superseded: [...requestedVersions]
      .filter(([name, version]) => studies.get(name)!.study.version !== version)
      .map(([name, version]) => ({ name, version })),
  };
}
