/** The state of the form. `factors`, `validation` and `meta` hold study names. */
export interface AnalysisForm {
  name: string;
  seed: string;
  factors: string[];
  validation: string[];
  meta: string[];
  /** Gene names, separated by spaces or commas. */
  anchors: string;
  covariates: string[];
}

export const emptyAnalysisForm: AnalysisForm = {
  name: "",
  seed: "1",
  factors: [],
  validation: [],
  meta: [],
  anchors: "",
  covariates: [],
};

/** Quotes `text` unless YAML would parse it as a plain string. A JSON string is valid YAML. */
function quote(text: string): string {
  const isPlain =
    /^[a-z][\w-]*$/i.test(text) && !/^(true|false|null|yes|no|on|off|y|n)$/i.test(text);
  return isPlain ? text : JSON.stringify(text);
}

const formatSequence = (items: string[]) => `[${items.map(quote).join(", ")}]`;
const parseAnchors = ({ anchors }: AnalysisForm) => anchors.split(/[\s,;]+/).filter(Boolean);

/** Returns a message if `plan` lacks a required field. The server does the full validation. */
export function findMissingInput(plan: AnalysisForm): string | undefined {
  const { factors, validation, meta } = plan;
  if (factors.length + meta.length === 0)
    return "Choose a study to find factors in, or two for a meta-signature.";
  if (factors.length === 0 && validation.length > 0)
    return "Choose a study in which to find the factors to validate.";
  if (factors.length > 0 && parseAnchors(plan).length === 0)
    return "Give a gene for the search to start from.";
  return undefined;
}

/** Returns the YAML analysis file for `plan`. */
export function serializeAnalysisForm(plan: AnalysisForm): string {
  const { name, seed, factors, validation, meta, covariates } = plan;
  const studies = [...new Set([...factors, ...validation, ...meta])];
  const formatSection = (key: string, isIncluded: boolean, ...lines: string[]) =>
    isIncluded ? ["", `${key}:`, ...lines.map((line) => `  ${line}`)] : [];
  const hasFactors = factors.length > 0;
  return [
    `name: ${quote(name.trim() || "analysis")}`,
    `seed: ${seed || 1}`,
    ...formatSection(
      "studies",
      true,
      ...studies.map((study) => `${quote(study)}: { stored: ${quote(study)} }`),
    ),
    ...formatSection(
      "factors",
      hasFactors,
      `studies: ${formatSequence(factors)}`,
      `anchors: ${formatSequence(parseAnchors(plan))}`,
    ),
    ...formatSection(
      "survival",
      hasFactors && covariates.length > 0,
      `covariates: ${formatSequence(covariates)}`,
    ),
    ...formatSection("validation", validation.length > 0, `studies: ${formatSequence(validation)}`),
    ...formatSection("metaSignature", meta.length > 0, `studies: ${formatSequence(meta)}`),
    "",
  ].join("\n");
}
