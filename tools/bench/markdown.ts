import { availableParallelism, cpus, loadavg, totalmem } from "node:os";
import type { PeerComparison, ResourceUsage, BenchmarkResult, ResultTable } from "./benchmark";

export function formatNumber(value: number, digits = 3): string {
  return value.toLocaleString("en", { maximumSignificantDigits: digits });
}

export function formatSeconds(seconds: number): string {
  return seconds < 1 ? `${formatNumber(seconds * 1000)} ms` : `${formatNumber(seconds)} s`;
}

export function formatBytes(bytes: number): string {
  return `${formatNumber(bytes / 1e6)} MB`;
}

export function formatMachine(): string {
  const load = formatNumber(loadavg()[0], 2);
  const memory = `${Math.round(totalmem() / 1e9)} GB`;
  return `Measured on ${availableParallelism()} cores (${cpus()[0].model.trim()}) with ${memory} and Node ${process.versions.node}, at a load of ${load} beforehand.`;
}

export function formatResults(results: BenchmarkResult[]): string {
  const comparisons = results.flatMap((result) => result.comparisons ?? []);
  const header = [
    "Work",
    "Ours: CPU, wall, memory",
    "Peer",
    "Its CPU, wall, memory",
    "Monte Carlo error: ours, its",
    "Ratio",
    "Target",
  ];
  const notes = comparisons.flatMap(({ work, notes }) =>
    notes?.length ? [`- **${work}.** ${notes.join(" ")}`] : [],
  );
  const parts = [
    formatTable({ header, rows: comparisons.map(formatComparisonCells) }),
    notes.join("\n"),
    ...results.flatMap((result) => result.tables ?? []).map(formatTable),
  ];
  return parts.filter((part) => part !== "").join("\n\n");
}

function formatComparisonCells({
  work,
  ours,
  peer,
  theirs,
  target,
  error,
  converged,
}: PeerComparison): string[] {
  const ratio = theirs && theirs.cpuSeconds / ours.cpuSeconds;
  const errors = [error?.ours, error?.theirs].flatMap((value) =>
    value === undefined ? [] : [formatNumber(value, 2)],
  );
  const formatTargetStatus = (minRatio: number) => {
    if (converged === false) return "not converged";
    if (ratio === undefined) return "not measured";
    if (error && error.ours > (error.theirs ?? 0)) return "error too large";
    return ratio >= minRatio ? "met" : "missed";
  };
  return [
    work,
    formatCost(ours),
    peer.name,
    theirs ? formatCost(theirs) : `absent: set \`${peer.variable}\``,
    errors.join(", "),
    ratio === undefined ? "" : `${formatNumber(ratio)}×`,
    target === undefined ? "" : `${target}×: ${formatTargetStatus(target)}`,
  ];
}

function formatCost({ cpuSeconds, wallSeconds, peakBytes, extrapolated }: ResourceUsage): string {
  const figures = [formatSeconds(cpuSeconds), formatSeconds(wallSeconds), formatBytes(peakBytes)];
  return figures.join(", ") + (extrapolated ? " (extrapolated)" : "");
}

export function formatTable({ header, rows }: ResultTable): string {
  if (rows.length === 0) return "";
  const widths = header.map((name, column) =>
    Math.max(3, name.length, ...rows.map((row) => row[column].length)),
  );
  return [header, widths.map((width) => "-".repeat(width)), ...rows]
    .map((cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`)
    .join("\n");
}
