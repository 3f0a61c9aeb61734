import { type Cell, writeTable } from "@metafactor/formats";
import { useAction } from "../api/use-action";
import { ErrorState } from "./load-states";

/** Downloads `content` as application/octet-stream, so that it never opens as a page of this origin. */
export function saveFile(name: string, content: BlobPart[]): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(content, { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export function createFileName(title: string, extension: string): string {
  const words = title.match(/[\p{L}\p{N}_]+/gu) ?? ["download"];
  return `${words.join("-").slice(0, 100)}.${extension}`;
}

export function saveTable(title: string, header: string[], rows: Cell[][]): void {
  saveFile(createFileName(title, "tsv"), [...writeTable(header, rows)]);
}

export function DownloadButton({
  label,
  of: getItem,
  run,
}: {
  label: string;
  of: string;
  run: () => unknown;
}) {
  const { start, busy, error } = useAction(run);
  return (
    <>
      <button class="download" aria-label={`${label}: ${getItem}`} aria-busy={busy} onClick={start}>
        {label}
      </button>
      <ErrorState error={error} />
    </>
  );
}
