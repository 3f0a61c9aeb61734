// The `query` subcommands about genes, similarity, outcomes and replication.
import { createInputError } from "@metafactor/errors";
import { describeRatios } from "@metafactor/messages";
import type { Command } from "commander";
import { z } from "zod";
import * as columns from "./columns";
import { defineQuery } from "./define-query";
import { signatureKindSchema, formatSignatureHeading } from "./list-queries";
import { createQueryTable } from "./table";

const MAX_UNKNOWN_GENES_SHOWN = 10;

export function defineResultQueries(query: Command): void {
  defineQuery(query, "gene <symbol>", {
    summary: "The signatures that involve a gene: how strongly, and in which direction",
    example: "gene PGK1",
    paged: true,
    settings: {
      kind: signatureKindSchema,
      minProbability: z
        .number()
        .min(0)
        .max(1)
        .optional()
        .describe("The minimum inclusion probability"),
    },
    async execute({ queries, operands: [symbol], settings: { kind, minProbability }, list }) {
      const json = await list("roles", queries.getGene, { symbol, kind, minProbability });
      const empty = `No stored ${kind ?? "signature"} involves ${json.symbol}. Genes are matched by symbol, if its study has symbols.`;
      return { json, table: createQueryTable(columns.roleColumns, json.roles), empty };
    },
  });

  defineQuery(query, "similar [signature]", {
    summary: "The signatures that resemble a stored one, or a gene list",
    example: "similar --genes PGK1,CA9,VEGFA --kind factor",
    paged: true,
    settings: {
      genes: z.array(z.string()).optional().describe("Comma-separated gene symbols"),
      list: z.string().min(1).optional().describe("A file of symbols, with optional weights"),
      kind: signatureKindSchema,
    },
    async execute({ queries, operands: [signature], settings, list }) {
      if ([signature, settings.genes, settings.list].filter(Boolean).length !== 1) {
        throw createInputError({ message: "Give one of a signature, --genes and --list." });
      }
      const { warnings = [], ...geneList } = settings.list
        ? await readGeneListFile(settings.list)
        : { genes: settings.genes?.filter(Boolean) };
      const request = { signature, ...geneList, kind: settings.kind };
      const json = await list("matches", queries.findSimilar, request);
      const { length } = json.unknownGenes;
      if (length > 0) {
        const listedGenes = json.unknownGenes.slice(0, MAX_UNKNOWN_GENES_SHOWN).join(", ");
        const rest =
          length > MAX_UNKNOWN_GENES_SHOWN ? ` and ${length - MAX_UNKNOWN_GENES_SHOWN} more` : "";
        warnings.push(`In no stored signature: ${listedGenes}${rest}.`);
      }
      const empty = `No stored ${settings.kind ?? "signature"} shares a gene with it.`;
      return { json, table: createQueryTable(columns.matchColumns, json.matches), empty, warnings };
    },
  });

  defineQuery(query, "outcome <signature>", {
    summary: "How a signature predicts outcome in each study, and pooled",
    example: "outcome hypoxia/F1",
    async execute({ queries, operands: [signature] }) {
      const json = await queries.getOutcome({ signature });
      const rows: columns.OutcomeRow[] = [...json.outcomes];
      if (json.pooled) {
        const { studyCount, heterogeneity } = json.pooled;
        const poolingNote = `Random effects over ${studyCount} studies; I² ${Math.round(100 * heterogeneity)}%.`;
        const note = studyCount > 1 ? poolingNote : "Only one study counts.";
        rows.push({ ...json.pooled, role: "pooled", note });
      }
      const unit = describeRatios(json.outcomes);
      return {
        json,
        table: createQueryTable(columns.outcomeColumns, rows),
        heading: [formatSignatureHeading(json.signature), ...(rows.length > 0 ? [unit] : [])],
        empty: "It has been tested in no study. See `metafactor project-stored --help`.",
      };
    },
  });

  defineQuery(query, "replicating", {
    summary:
      "The signatures whose association with outcome replicates in several independent studies",
    example: "replicating --min-studies 3 --kind factor",
    paged: true,
    settings: {
      minStudies: z
        .int()
        .min(1)
        .max(1e6)
        .default(2)
        .describe("The minimum number of studies with p < 0.05"),
      kind: signatureKindSchema,
    },
    async execute({ queries, settings: { minStudies, kind }, list }) {
      const json = await list("replications", queries.findReplicating, { minStudies, kind });
      const empty = `No ${kind ?? "signature"} replicates in ${minStudies} or more studies.`;
      return {
        json,
        table: createQueryTable(columns.replicationColumns, json.replications),
        empty,
      };
    },
  });
}

async function readGeneListFile(path: string) {
  const [{ readGeneList }, { readSource }] = await Promise.all([
    import("@metafactor/formats"),
    import("../files/sources"),
  ]);
  const { genes, weights, unused } = await readGeneList(await readSource(path, "list"));
  const warnings = unused.map(
    (column) => `If the column ${JSON.stringify(column)} holds weights, call it "weight".`,
  );
  return { genes, weights: weights.every((weight) => weight === 1) ? [] : weights, warnings };
}
