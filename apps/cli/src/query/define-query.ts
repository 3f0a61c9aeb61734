import type { QueryClient } from "@metafactor/api";
import { createInputError } from "@metafactor/errors";
import type { Command } from "commander";
import { z } from "zod";
import { defineCommand } from "../commands/command";
import { withApi } from "../steps/connection";
import { collectPages } from "./pagination";
import { toSingleLine, type QueryTable } from "./table";

export interface QueryOutput {
  /** The API response, with all requested pages merged. */
  json: object;
  table: QueryTable;
  /** Lines printed above the table in a terminal. */
  heading?: string[];
  /** The message printed instead of a table with no rows. */
  empty?: string;
  warnings?: string[];
}

interface QueryContext<Settings> {
  queries: QueryClient;
  operands: string[];
  settings: Settings;
  /** Fetches the pages of `query`, and merges their `key` arrays into one response. */
  list: <Request, Response extends { nextPageToken: string }>(
    key: keyof Response,
    query: (request: Request) => Promise<Response>,
    request: NoInfer<Request>,
  ) => Promise<Omit<Response, "nextPageToken">>;
}

interface QueryDefinition<Shape extends z.ZodRawShape> {
  summary: string;
  example: string;
  settings?: Shape;
  /** Whether the query is paginated, and so accepts `--limit`. */
  paged?: boolean;
  execute: (context: QueryContext<z.output<z.ZodObject<Shape>>>) => Promise<QueryOutput>;
}

/** The default row limit in a terminal. TSV and JSON output is unlimited by default. */
const DEFAULT_ROW_LIMIT = 50;

const commonSettings = {
  tsv: z.boolean().optional().describe("Print tab-separated values, in full"),
};
const limit = z
  .int()
  .min(1)
  .optional()
  .describe(
    `The maximum number of rows (default: ${DEFAULT_ROW_LIMIT}, or all with --tsv or --json)`,
  );

/** `usage` is the subcommand's name with its arguments. */
export function defineQuery<Shape extends z.ZodRawShape>(
  parent: Command,
  usage: string,
  { summary, example, settings, paged, execute }: QueryDefinition<Shape>,
): void {
  defineCommand(parent.command(usage).description(summary), {
    settings: z.strictObject({ ...settings, ...(paged && { limit }), ...commonSettings }),
    example: `query ${example}`,
    uses: ["workspace", "server"],
    async action(invocation) {
      const { tsv, limit } = invocation.settings as { tsv?: boolean; limit?: number };
      if (tsv && invocation.json)
        throw createInputError({ message: "Give --tsv or --json, not both." });
      const maxRows = limit ?? (tsv || invocation.json ? Infinity : DEFAULT_ROW_LIMIT);
      let isTruncated = false;
      const {
        json,
        table,
        heading = [],
        empty,
        warnings = [],
      } = await withApi(invocation, ({ queries }) =>
        execute({
          queries,
          operands: invocation.operands,
          settings: invocation.settings as z.output<z.ZodObject<Shape>>,
          async list(key, query, request) {
            const fetchPage = (page: object) => query({ ...request, ...page });
            const { response, items, hasMore } = await collectPages(
              maxRows,
              fetchPage,
              (page) => page[key] as unknown[],
            );
            isTruncated = hasMore;
            return { ...response, [key]: items, nextPageToken: undefined };
          },
        }),
      );
      if (isTruncated)
        warnings.push(`There are more than these ${maxRows}. Raise --limit to see them.`);
      if (tsv) {
        const { writeTable } = await import("@metafactor/formats");
        const text = [...writeTable(table.header, table.rows)].join("");
        return { lines: [text.slice(0, -1)], warnings, json };
      }
      const body =
        table.lines.length > 0 ? table.lines : [toSingleLine(empty ?? "There are none.")];
      const separator = heading.length > 0 ? [""] : [];
      return { lines: [...heading.map(toSingleLine), ...separator, ...body], warnings, json };
    },
  });
}
