import { formatProblem, isDiskFull, MetafactorError } from "@metafactor/errors";
import { CommanderError } from "commander";
import { escapeControlCharacters } from "./escape";

/** Prints `error` and returns the exit status. Only an internal error prints its stack trace. */
export function reportFailure(error: unknown, json: boolean): number {
  if (error instanceof CommanderError && error.exitCode === 0) return 0;
  const { code, problems } = classifyError(error);
  // Commander has already printed its error message.
  if (!(error instanceof CommanderError)) {
    for (const problem of problems)
      console.error(`error: ${escapeControlCharacters(formatProblem(problem))}`);
    if (code === "internal") console.error(error);
  }
  if (json) console.log(JSON.stringify({ error: { code, problems } }, null, 2));
  return code === "input" ? 2 : 1;
}

function classifyError(error: unknown): Pick<MetafactorError, "code" | "problems"> {
  if (error instanceof MetafactorError) return error;
  const problems = [{ message: error instanceof Error ? error.message : String(error) }];
  if (error instanceof CommanderError) return { code: "input", problems };
  if (isDiskFull(error)) {
    const message = `A file could not be written (${problems[0].message}).`;
    const remedy = "Free disk space, then run the command again.";
    return { code: "unavailable", problems: [{ message, remedy }] };
  }
  // A failed system call is an environment error, neither an input error nor an internal one.
  return {
    code: error instanceof Error && "syscall" in error ? "unavailable" : "internal",
    problems,
  };
}
