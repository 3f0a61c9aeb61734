import { locateKey, type ParsedAnalysis } from "@metafactor/analysis";
import { createInputError, MetafactorError } from "@metafactor/errors";
import { expandPath } from "./expression-files";

/**
 * Resolves each study's `geo` accession and path patterns to file paths, since services accept only
 * files.
 */
export async function resolveStudies(
  parsed: ParsedAnalysis,
  directory: string,
  signal?: AbortSignal,
): Promise<ParsedAnalysis> {
  const studies = new Map(parsed.content.studies);
  for (const [name, study] of studies) {
    const expand = async (paths: string[]) =>
      (await Promise.all(paths.map((path) => expandPath(path, directory)))).flat();
    const resolved = {
      ...study,
      expression: await expand(study.expression),
      samples: await expand(study.samples),
    };
    studies.set(name, resolved);
    if (study.geo === undefined) continue;

    const { downloadGeoSeries } = await import("../geo/series");
    // If `expression` is also set, the series provides only the sample annotation.
    const isExpressionSource = study.expression.length === 0;
    const options = {
      platform: study.platform,
      annotate: isExpressionSource && study.features.length === 0,
      signal,
    };
    const { series, platforms } = await downloadGeoSeries(study.geo, options).catch(
      (error: unknown) => {
        if (!(error instanceof MetafactorError && error.code === "input")) throw error;
        const location = locateKey(parsed.source, ["studies", name, "geo"]);
        throw createInputError(...error.problems.map((problem) => ({ ...location, ...problem })));
      },
    );
    resolved[isExpressionSource ? "expression" : "samples"].push(...series);
    resolved.features = [...study.features, ...platforms];
  }
  return { ...parsed, content: { ...parsed.content, studies } };
}
