import type { QueryName, QueryRequest } from "@metafactor/api";
import type { Problem } from "@metafactor/errors";
import { getStoredToken } from "./token";
import type { AccessPermissions, JsonQueryResponse, RunProgress } from "./types";

export class ApiError extends Error {
  constructor(
    readonly code: string,
    readonly problems: Problem[],
  ) {
    super(problems.map(({ message }) => message).join(" "));
  }
}

interface ErrorResponse {
  error?: { code: string; problems: Problem[] };
}

/** The type of the event that is dispatched on `window` when the server rejects the token. */
export const TOKEN_REJECTED_EVENT = "metafactor-refused";

interface Options {
  body?: object;
  signal?: AbortSignal;
  token?: string;
}

async function sendRequest(path: string, { body, signal, token = getStoredToken() }: Options = {}) {
  const response = await fetch(`/api/v1/${path}`, {
    signal,
    ...(body && { method: "POST", body: JSON.stringify(body) }),
    headers: {
      ...(body && { "Content-Type": "application/json" }),
      ...(token && { Authorization: `Bearer ${token}` }),
    },
  }).catch(() => {
    const remedy = "Check that it is still running.";
    throw new ApiError("unavailable", [{ message: "The server cannot be reached.", remedy }]);
  });
  if (response.ok) return response;
  if (response.status === 401) dispatchEvent(new Event(TOKEN_REJECTED_EVENT));
  // An error response from a proxy may not be JSON.
  const { error } = (await response.json().catch(() => ({}))) as ErrorResponse;
  const problems = [{ message: `The server responded with status ${response.status}.` }];
  throw new ApiError(error?.code ?? "unavailable", error?.problems ?? problems);
}

async function fetchJson<T>(path: string, options?: Options): Promise<T> {
  return (await sendRequest(path, options)).json() as Promise<T>;
}

export function sendQuery<Name extends QueryName>(name: Name, request: QueryRequest<Name>) {
  return fetchJson<JsonQueryResponse<Name>>(name[0].toUpperCase() + name.slice(1), {
    body: request,
  });
}

export const fetchAccess = (token: string) => fetchJson<AccessPermissions>("access", { token });
export const fetchStoredValue = <T>(hash: string) => fetchJson<T>(`values/${hash}`);
export const cancelRun = (runId: string) => fetchJson("Cancel", { body: { runId } });
export const submitAnalysis = (analysis: string) =>
  fetchJson<{ runId: string }>("SubmitAnalysis", { body: { analysis } });

export async function fetchResultFile(runId: string, path: string): Promise<Blob> {
  const parts = path.split("/").map(encodeURIComponent);
  return (await sendRequest(`runs/${encodeURIComponent(runId)}/files/${parts.join("/")}`)).blob();
}

/** Resolves when the run has ended. */
export async function watchRun(
  runId: string,
  signal: AbortSignal,
  onProgress: (progress: RunProgress) => void,
): Promise<void> {
  const { body } = await sendRequest("Watch", { body: { runId }, signal });
  const reader = body!.pipeThrough(new TextDecoderStream()).getReader();
  let partialLine = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (partialLine + chunk.value).split("\n");
    partialLine = lines.pop()!;
    if (lines.length === 0) continue;
    const latest = JSON.parse(lines[lines.length - 1]) as RunProgress & ErrorResponse;
    if (latest.error) throw new ApiError(latest.error.code, latest.error.problems);
    onProgress(latest);
  }
}
