// Merges the problems of several tasks into one error, with locations in the user's files.
import { locateKey, type Analysis, type KeyPath, type StudyDefinition } from "@metafactor/analysis";
import { createInputError, getInputProblems, type Problem } from "@metafactor/errors";
import { getSettingPath } from "./problems";
import { indexFilesByRole } from "../ingest/study-files";

/** Like `Promise.all`, but waits for every promise and throws all input problems as one error. */
export async function awaitAll<Work extends Promise<unknown>[] | []>(work: Work) {
  const problems = (await Promise.allSettled(work)).flatMap((result) =>
    result.status === "rejected" ? getInputProblems(result.reason) : [],
  );
  if (problems.length > 0) throw createInputError(...problems);
  return Promise.all(work);
}

/** Rewrites each problem of an input error. */
export function mapInputErrors<T>(
  work: Promise<T>,
  mapProblem: (problem: Problem) => Problem,
): Promise<T> {
  return work.catch((error: unknown) => {
    throw createInputError(...getInputProblems(error).map(mapProblem));
  });
}

/** Replaces the file role or setting path in the location of `problem` with a file name and line. */
export function locateProblem(
  problem: Problem,
  analysis: Analysis,
  study?: StudyDefinition,
): Problem {
  const file = indexFilesByRole(study).get(problem.file ?? "");
  if (file) return { ...problem, file: file.name };
  const path = getSettingPath(problem) ?? [];
  return {
    ...problem,
    ...locateKey(analysis.source, study ? toAbsolutePath(path, study.name) : path),
  };
}

function toAbsolutePath(path: KeyPath, study: string): KeyPath {
  if (path[0] === "design") return ["signatures", study, ...path.slice(1)];
  return path[0] === "covariates" ? ["survival", ...path] : ["studies", study, ...path];
}
