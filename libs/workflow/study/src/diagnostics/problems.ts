// File names and line numbers are omitted from task inputs, since they would change the task id. A
// problem from a task has a file role or a setting path as its location, and the workflow resolves
// it.
import type { KeyPath } from "@metafactor/analysis";
import { createInputError, getInputProblems, type Problem } from "@metafactor/errors";

const SETTING = "setting ";

export type SourceLocation = Pick<Problem, "file" | "line" | "column">;

export function createSettingLocation(...path: KeyPath): SourceLocation {
  return { file: SETTING + JSON.stringify(path) };
}

export function getSettingPath({ file }: Problem): KeyPath | undefined {
  return file?.startsWith(SETTING)
    ? (JSON.parse(file.slice(SETTING.length)) as KeyPath)
    : undefined;
}

/** An invalid file often has the same problem on every line, so only the first few are reported. */
const MAX_PROBLEMS_PER_CHECK = 10;

export function throwIfErrors(problems: Problem[]): void {
  if (problems.length > 0) throw createInputError(...problems.slice(0, MAX_PROBLEMS_PER_CHECK));
}

/** Collects the problems of independent checks, so that one error can list them all. */
export class ProblemCollector {
  readonly items: Problem[] = [];

  runCheck<T>(work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      return this.addError(error);
    }
  }

  readonly addError = (error: unknown): undefined => {
    this.items.push(...getInputProblems(error));
  };

  throwIfAny(): void {
    if (this.items.length > 0) throw createInputError(...this.items);
  }
}

/** Applies `work` to every item, and reports the problems of all of them together. */
export function mapCollectingProblems<T, U>(
  items: readonly T[],
  work: (item: T, index: number) => U,
): U[] {
  const problems = new ProblemCollector();
  const results = items.map((item, index) => problems.runCheck(() => work(item, index)));
  problems.throwIfAny();
  return results as U[];
}
