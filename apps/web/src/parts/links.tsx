import { formatStudyVersion } from "@metafactor/messages";
import type { Signature, Study } from "../api/types";

/** Builds a URL from `path` and `query`, omitting empty parameters. */
export function buildUrl(path: string, query: Record<string, string | undefined>): string {
  const entries = Object.entries(query).filter((entry): entry is [string, string] =>
    Boolean(entry[1]),
  );
  return entries.length > 0 ? `${path}?${new URLSearchParams(entries)}` : path;
}

/** A `name` such as `..` or `a/b` is not a valid path segment, so it becomes a query parameter. */
function getEntityUrl(section: string, name: string): string {
  return /^\w[\w.@-]*$/.test(name) ? `/${section}/${name}` : buildUrl(`/${section}`, { name });
}

export const buildGeneUrl = (symbol: string) => getEntityUrl("genes", symbol);
export const buildStudyUrl = (name: string) => getEntityUrl("studies", name);

/** Returns `name`, followed by the anchor `label` if the signature is a factor that has one. */
export const formatSignatureName = ({ name, label }: Signature) =>
  label ? `${name} (${label})` : name;

export function GeneLink({ symbol }: { symbol: string }) {
  return <a href={buildGeneUrl(symbol)}>{symbol}</a>;
}

/** Links to this `version` of the study, and displays NAME@VERSION. */
export function StudyLink({ name, version }: { name: string; version: string }) {
  return (
    <span>
      <a href={buildStudyUrl(formatStudyVersion({ name, version }))}>{name}</a>
      <span class="version">@{version}</span>
    </span>
  );
}

/** Links to the version of `name` in a run's `studies`, or renders plain text if it is not there. */
export function RunStudyLink({ name, studies }: { name: string; studies: Study[] }) {
  const study = studies.find((study) => study.name === name);
  return study ? <StudyLink name={name} version={study.version} /> : <span>{name}</span>;
}

export function RunLink({ id, name }: { id: string; name: string }) {
  return <a href={`/runs/${id}`}>{name}</a>;
}

export function SignatureLink({ signature }: { signature: Signature }) {
  return (
    <span>
      <a href={`/signatures/${signature.id}`}>{formatSignatureName(signature)}</a>
      {signature.cautions.map((word) => [" ", <span class="badge">{word}</span>])}
    </span>
  );
}

export function GeneLinks({ symbols }: { symbols: string[] }) {
  return (
    <span class="chips">
      {symbols.map((symbol) => (
        <GeneLink symbol={symbol} />
      ))}
    </span>
  );
}

export function StudyLinks({ names, versions }: { names: string[]; versions: string[] }) {
  return (
    <>
      {names.map((name, index) => [
        index > 0 && ", ",
        <StudyLink name={name} version={versions[index]} />,
      ])}
    </>
  );
}
