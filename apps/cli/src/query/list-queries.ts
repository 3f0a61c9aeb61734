// The `query` subcommands that list stored studies, runs and signatures.
import type { Signature } from "@metafactor/api";
import { formatCount, formatStudyVersions } from "@metafactor/messages";
import type { Command } from "commander";
import { z } from "zod";
import * as columns from "./columns";
import { defineQuery } from "./define-query";
import { createQueryTable } from "./table";

export const signatureKindSchema = z
  .enum(["signature", "factor", "meta-signature"])
  .optional()
  .describe("Only this kind");
const createFilterSchema = (description: string) =>
  z.string().min(1).optional().describe(description);

export function formatSignatureHeading(signature: Signature): string {
  const { id, kind, geneCount, studies, studyVersions, runName, runId } = signature;
  const origin =
    studies.length > 0 ? ` from ${formatStudyVersions(studies, studyVersions).join(", ")}` : "";
  return `${columns.formatFullName(signature)}, ${id}: a ${kind} of ${formatCount(geneCount, "gene")}${origin}, in the run ${runName} (${columns.formatShortRunId(runId)})`;
}

export function defineListQueries(query: Command): void {
  defineQuery(query, "studies", {
    summary: "The stored studies",
    example: "studies",
    paged: true,
    settings: { allVersions: z.boolean().optional().describe("Also each name's earlier versions") },
    async execute({ queries, settings: { allVersions }, list }) {
      const json = await list("studies", queries.listStudies, { allVersions });
      const empty = "There are no studies. A run stores its studies when it finishes.";
      return { json, table: createQueryTable(columns.studyColumns, json.studies), empty };
    },
  });

  defineQuery(query, "runs", {
    summary: "Runs, the latest first",
    example: "runs --study tumours",
    paged: true,
    settings: {
      state: z
        .enum(["running", "interrupted", "finished", "failed", "cancelled"])
        .optional()
        .describe("Only runs in this state"),
      study: createFilterSchema("Only runs that used this study"),
    },
    async execute({ queries, settings: { state, study }, list }) {
      const json = await list("runs", queries.findRuns, { state, study });
      return {
        json,
        table: createQueryTable(columns.runColumns, json.runs),
        empty: "There are no such runs.",
      };
    },
  });

  const filters = {
    run: createFilterSchema("Only those of this run"),
    study: createFilterSchema("Only those estimated from this study, or tested in it"),
  };
  for (const [usage, summary, fixedKind] of [
    ["factors", "Factors, with their pooled hazard or odds ratios", "factor"],
    [
      "signatures",
      "Signatures, factors and meta-signatures, with their pooled hazard or odds ratios",
    ],
  ]) {
    defineQuery(query, usage, {
      summary,
      example: `${usage} --run hypoxia`,
      paged: true,
      settings: { ...filters, ...(!fixedKind && { kind: signatureKindSchema }) },
      async execute({ queries, settings: { run, study, kind = fixedKind }, list }) {
        const request = { run, study, kind: kind as string | undefined };
        const json = await list("signatures", queries.listSignatures, request);
        const empty = `There are no such ${usage}.`;
        return { json, table: createQueryTable(columns.signatureColumns, json.signatures), empty };
      },
    });
  }

  defineQuery(query, "signature <signature>", {
    summary: "One signature's genes, by decreasing absolute weight, or its scores",
    example: "signature hypoxia/F1 --tsv",
    settings: { scores: z.boolean().optional().describe("Print each sample's score instead") },
    async execute({ queries, operands: [signature], settings }) {
      const json = await queries.getSignature({ signature });
      const scores = json.scores.flatMap(({ study, studyVersion, samples, values }) =>
        samples.map((sample, index) => ({ study, studyVersion, sample, score: values[index] })),
      );
      const table = settings.scores
        ? createQueryTable(columns.scoreColumns, scores)
        : createQueryTable(columns.loadingColumns, json.loadings);
      return { json, table, heading: [formatSignatureHeading(json.signature)] };
    },
  });

  defineQuery(query, "search <text>", {
    summary: "Genes, signatures, studies and runs, by part of a name or id",
    example: "search hypox",
    async execute({ queries, operands: [text] }) {
      const json = await queries.search({ text });
      const rows: columns.PropertyRow[] = [
        ...json.genes.map(({ symbol, signatureCount }): columns.PropertyRow => {
          return ["gene", symbol, undefined, `signatures: ${signatureCount}`];
        }),
        ...json.signatures.map((signature): columns.PropertyRow => {
          return [
            signature.kind,
            columns.formatFullName(signature),
            signature.id,
            `run: ${signature.runName}`,
          ];
        }),
        ...json.studies.map(({ name, version, sampleCount }): columns.PropertyRow => {
          return ["study", name, version, `samples: ${sampleCount}`];
        }),
        ...json.runs.map(({ name, runId, state }): columns.PropertyRow => [
          "run",
          name,
          runId,
          state,
        ]),
      ];
      return {
        json,
        table: createQueryTable(columns.createPropertyColumns(["id", "about"]), rows),
        empty: "Nothing matches.",
      };
    },
  });
}
