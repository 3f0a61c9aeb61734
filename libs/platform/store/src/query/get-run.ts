import type { QueryHandler } from "./query";
import { resolveRun } from "./resolve";
import { selectRun } from "./select-run";
import { selectRunSignatures } from "./select-signatures";
import { selectRunStudies } from "./select-studies";

export const getRun: QueryHandler<"getRun"> = async (database, request) => {
  const id = await resolveRun(database, request.run);
  const { status, result, records } = await selectRun(database, id);
  const { files = [], warnings = [], headlines = null } = result;
  return {
    status,
    studies: await selectRunStudies(database, id),
    signatures: (await selectRunSignatures(database, id)).map(({ signature }) => signature),
    files: files.map(({ path, content }) => ({ path, blob: content.blob })),
    warnings,
    headlinesJson: JSON.stringify(headlines),
    ...(records && { records }),
  };
};
