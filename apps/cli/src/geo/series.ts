// GEO's file layout: https://www.ncbi.nlm.nih.gov/geo/info/download.html
import { readFile, rm } from "node:fs/promises";
import { createInputError } from "@metafactor/errors";
import { readSeriesMetadata } from "@metafactor/formats";
import { openFile } from "../files/expression-files";
import { downloadGeoFile } from "./download";

export interface GeoOptions {
  platform?: string;
  /** Also download each platform's annotation. */
  annotate: boolean;
  signal?: AbortSignal;
}

/** `GSE3494` is in `GSE3nnn`, and `GPL96` in `GPLnnn`. */
const getAccessionDirectory = (accession: string) =>
  `${accession.replace(/\d{1,3}$/, "nnn")}/${accession}`;

/**
 * Downloads a series, and returns the paths of its files, one per platform, and of their
 * annotations.
 */
export async function downloadGeoSeries(
  accession: string,
  { platform, annotate, signal }: GeoOptions,
) {
  const createNotFoundError = (
    message = `GEO has no public ${accession}.`,
    remedy = "Check the accession.",
  ) => createInputError({ message, remedy });
  const downloadRequired = async (path: string) =>
    (await downloadGeoFile(path, { signal })) ?? Promise.reject(createNotFoundError());
  if (accession.startsWith("GDS")) {
    return {
      series: [
        await downloadRequired(
          `datasets/${getAccessionDirectory(accession)}/soft/${accession}.soft.gz`,
        ),
      ],
      platforms: [],
    };
  }

  const directory = `series/${getAccessionDirectory(accession)}/matrix/`;
  const listing = await downloadRequired(directory);
  const pattern = new RegExp(`${accession}(-GPL\\d+)?_series_matrix\\.txt\\.gz`, "g");
  const names = [...new Set((await readFile(listing, "utf8")).match(pattern))].sort();
  if (names.length === 0) {
    await rm(listing);
    throw createNotFoundError(`GEO lists no series matrix for ${accession}.`);
  }
  const selectedNames = names.filter(
    (name) => !platform || !name.includes("-") || name.includes(`-${platform}_`),
  );
  if (selectedNames.length === 0) {
    throw createNotFoundError(
      `${accession} has no platform ${platform}.`,
      `Use one of ${names
        .join()
        .match(/GPL\d+/g)!
        .join(", ")}.`,
    );
  }

  const [series, platforms]: string[][] = [[], []];
  for (const name of selectedNames) {
    const file = await downloadRequired(directory + name);
    series.push(file);
    if (!annotate) continue;
    const metadata = await readSeriesMetadata(await openFile(file, "expression"));
    if (metadata.empty || !/^GPL\d+$/.test(metadata.platform ?? "")) continue;
    const base = `platforms/${getAccessionDirectory(metadata.platform!)}`;
    // Few platforms have curated annotation. A family file starts with the submitter's table.
    const annotation =
      (await downloadGeoFile(`${base}/annot/${metadata.platform}.annot.gz`, { signal })) ??
      (await downloadGeoFile(`${base}/soft/${metadata.platform}_family.soft.gz`, {
        signal,
        until: "!platform_table_end",
      }));
    if (!annotation)
      throw createNotFoundError(
        `GEO has no annotation for ${metadata.platform}.`,
        "Give `features`.",
      );
    platforms.push(annotation);
  }
  return { series, platforms };
}
