import type { Problem } from "@metafactor/errors";
import { z } from "zod";
import { locateKey, MAX_PROBLEMS, type SourceMap } from "./source";
import { formatNameList, formatSuggestion } from "./suggest";

const TYPE_DESCRIPTIONS: Partial<Record<string, string>> = {
  string: "a single value",
  number: "a number",
  int: "an integer",
  boolean: "true or false",
  array: "a list",
  tuple: "a list",
  object: "`key: value` pairs",
  map: "`key: value` pairs",
};

/** Parses `value`, and converts each zod issue to a problem with a line number and a remedy. */
export function parseWithProblems<Output>(
  schema: z.ZodType<Output>,
  value: unknown,
  source: SourceMap,
): { data?: Output; problems: Problem[] } {
  // Only the error map receives the schema that rejected a key, so record its known keys there.
  const knownKeys = new Map<string[], string[]>();
  const { data, error } = schema.safeParse(value, {
    reportInput: true,
    error: (issue) => {
      if (issue.code === "unrecognized_keys" && issue.inst instanceof z.ZodObject) {
        knownKeys.set(issue.keys, Object.keys(issue.inst.shape));
      }
      return undefined;
    },
  });
  const problems = (error?.issues ?? [])
    .values()
    .flatMap((issue): Iterable<Problem> =>
      issue.code === "unrecognized_keys"
        ? issue.keys.values().map((key) => ({
            ...locateKey(source, [...issue.path, key]),
            message: `Unknown key ${formatNameList([key])}.`,
            remedy: formatSuggestion(key, knownKeys.get(issue.keys) ?? []),
          }))
        : [{ ...locateKey(source, issue.path), ...describeIssue(issue) }],
    )
    .take(MAX_PROBLEMS)
    .toArray();
  return { data, problems };
}

function describeIssue(issue: z.core.$ZodIssue): Pick<Problem, "message" | "remedy"> {
  const keys = issue.path.filter((key) => typeof key === "string");
  const key =
    keys.length > 0 ? `\`${keys.map((key) => key.slice(0, 200)).join(".")}\`` : "The analysis";
  const formatMessage = (reason: string) =>
    `${key} ${issue.input === undefined ? "is missing" : issue.input === null ? "is empty" : reason}.`;
  const invalidValue = `cannot be ${JSON.stringify(issue.input)?.slice(0, 60)}`;
  switch (issue.code) {
    case "invalid_type": {
      const quoted = typeof issue.input === "string" && /^(-?[\d.]+|true|false)$/.test(issue.input);
      const kind = TYPE_DESCRIPTIONS[issue.expected] ?? issue.expected;
      return {
        message: formatMessage(invalidValue),
        remedy: `Give ${kind}${quoted ? ", without quotes" : ""}.`,
      };
    }
    case "invalid_value": {
      const word = typeof issue.input === "string" ? issue.input : "";
      return {
        message: formatMessage(invalidValue),
        remedy: formatSuggestion(word, issue.values.map(String)),
      };
    }
    case "too_small":
    case "too_big": {
      const isTooSmall = issue.code === "too_small";
      const bound = isTooSmall ? issue.minimum : issue.maximum;
      if (issue.origin === "number" || issue.origin === "int") {
        const comparisons = isTooSmall ? ["more than", "at least"] : ["less than", "at most"];
        return {
          message: formatMessage(invalidValue),
          remedy: `Give ${comparisons[issue.inclusive ? 1 : 0]} ${bound}.`,
        };
      }
      return {
        message: formatMessage(
          `has too ${isTooSmall ? "few" : "many"} ${issue.origin === "string" ? "characters" : "entries"}`,
        ),
        remedy: `Give ${issue.exact ? "exactly" : isTooSmall ? "at least" : "at most"} ${bound}.`,
      };
    }
    case "custom":
      return {
        message: formatMessage(Array.isArray(issue.input) ? invalidValue : "is inconsistent"),
        remedy: `${issue.message.replace(/\.$/, "")}.`,
      };
    default:
      return { message: formatMessage(invalidValue), remedy: `${issue.message}.` };
  }
}
