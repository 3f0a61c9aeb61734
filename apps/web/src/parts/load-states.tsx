import { FormattedMessage } from "@metafactor/components";
import { formatProblem, type Problem } from "@metafactor/errors";
import type { ComponentChildren } from "preact";
import { ApiError } from "../api/client";
import type { LoadState } from "../api/use-load";
import { PageLayout } from "./page";

const ERROR_TITLES: Record<string, string> = {
  "not-found": "Not found",
  input: "Invalid request",
  forbidden: "Not allowed",
  unavailable: "The server is not responding",
};

interface Props<T> {
  load: LoadState<T>;
  /** If set, a load error is rendered as a whole page with this title. */
  title?: string;
  children: (value: T) => ComponentChildren;
}

export function LoadBoundary<T>({ load, title, children }: Props<T>) {
  const failed = <ErrorState error={load.error} retry={load.reload} />;
  if (load.error) return title ? <PageLayout title={title}>{failed}</PageLayout> : failed;
  return load.value === undefined ? <Loading /> : <>{children(load.value)}</>;
}

function Loading() {
  return (
    <div class="loading" role="status" aria-label="Loading">
      <i />
      <i />
      <i />
    </div>
  );
}

export function EmptyState({ children }: { children: ComponentChildren }) {
  return <p class="empty">{children}</p>;
}

export function ErrorState({ error, retry }: { error: unknown; retry?: () => void }) {
  if (!error) return null;
  const message = error instanceof Error ? error.message : "The cause is not known.";
  const { code, problems } =
    error instanceof ApiError ? error : { code: "internal", problems: [{ message }] };
  return (
    <ProblemList title={ERROR_TITLES[code] ?? "Something went wrong"} problems={problems}>
      {retry && code !== "input" && code !== "not-found" && (
        <button onClick={retry}>Try again</button>
      )}
    </ProblemList>
  );
}

export function ProblemList(props: {
  title: string;
  problems: Problem[];
  children?: ComponentChildren;
}) {
  return (
    <div class="failed" role="alert">
      <b>{props.title}</b>
      {props.problems.map((problem) => (
        <p>
          <FormattedMessage text={formatProblem(problem)} />
        </p>
      ))}
      {props.children}
    </div>
  );
}
