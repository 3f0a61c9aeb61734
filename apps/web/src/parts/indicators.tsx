// Inline components and formatters for table cells and sentences.
import { formatDecimal, MISSING_VALUE_TEXT } from "@metafactor/messages";
import type { RunStatus } from "../api/types";

export function RunStateBadge({ state }: Pick<RunStatus, "state">) {
  return <span class={`badge ${state}`}>{state}</span>;
}

export function PrognosisBadge({ prognosis }: { prognosis: string }) {
  return prognosis ? (
    <span class={`badge ${prognosis}`}>{prognosis}</span>
  ) : (
    <>{MISSING_VALUE_TEXT}</>
  );
}

/** Renders `value`, from 0 to 1, as a bar and a number. */
export function FractionBar({ value }: { value: number }) {
  return (
    <span class="share">
      <i style={{ "--share": value }} />
      {formatDecimal(value)}
    </span>
  );
}

const dateFormat = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

export function Timestamp({ time }: { time: string }) {
  return <time dateTime={time}>{dateFormat.format(new Date(time))}</time>;
}

export function formatDuration(seconds: number): string {
  if (seconds < 9.95) return `${seconds.toFixed(1)} s`;
  const roundedSeconds = Math.round(seconds);
  if (roundedSeconds < 60) return `${roundedSeconds} s`;
  const minutes = Math.floor(roundedSeconds / 60);
  return minutes < 60
    ? `${minutes} min ${roundedSeconds % 60} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function getElapsedSeconds({ createdAt, endedAt }: RunStatus): number | null {
  return endedAt ? (Date.parse(endedAt) - Date.parse(createdAt)) / 1000 : null;
}
