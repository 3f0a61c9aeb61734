import { checkOutcomeDirections } from "./outcome-directions";
import { timeUnitSchema } from "./shared-keys";
import { type KeyPath, MAX_PROBLEMS } from "./source";
import { formatSuggestion } from "./suggest";
import { checkValidation, type ValidationOutline } from "./validation-keys";

/** The names and references in an analysis, which can be extracted even from an invalid file. */
export interface AnalysisOutline {
  studies: {
    name: string;
    outcome?: Partial<
      Record<"time" | "unit" | "event" | "eventValue" | "favorable" | "censorAt", unknown>
    >;
  }[];
  signatures: { study: string; terms: { name: string }[] }[];
  factors?: { studies: string[]; scale?: unknown; anchors?: string[] };
  survival?: { covariates: string[] };
  validation?: { studies: string[] };
  appraisal?: ValidationOutline;
  geneLists?: { name: string }[];
  metaSignature?: {
    studies: string[];
    strata: string[];
    methods?: string[];
    settings?: Record<string, unknown>;
  };
}

export interface AnalysisIssue {
  path: KeyPath;
  message: string;
  remedy: string;
}

/** Checks the references between sections. Gene anchors are checked later, against the data. */
export function checkCrossReferences(outline: AnalysisOutline): AnalysisIssue[] {
  const { studies, signatures, factors, survival, validation, metaSignature } = outline;
  const issues = [...checkValidation(outline), ...checkOutcomeDirections(outline)];
  const reportIssue = (path: KeyPath, message: string, remedy: string) =>
    issues.push({ path, message, remedy });
  const studyNames = studies.map(({ name }) => name);
  const studiesByName = new Map(studies.toReversed().map((study) => [study.name, study]));

  function requireUnique(names: string[], itemKind: string, getPath: (index: number) => KeyPath) {
    const seen = new Set<string>();
    names.forEach((name, index) => {
      if (seen.has(name)) {
        reportIssue(
          getPath(index),
          `The ${itemKind} "${name}" appears twice.`,
          "Remove or rename one.",
        );
      }
      seen.add(name);
    });
  }

  function findStudy(name: string, path: KeyPath) {
    const study = studiesByName.get(name);
    if (!study && issues.length < MAX_PROBLEMS) {
      reportIssue(path, `There is no study "${name}".`, formatSuggestion(name, studyNames));
    }
    return study;
  }

  function requireOutcome(
    study: AnalysisOutline["studies"][number] | undefined,
    path: KeyPath,
    needsTimes = false,
  ) {
    if (study && !study.outcome) {
      reportIssue(
        path,
        `The study "${study.name}" has no outcome, which ${path[0]} needs.`,
        "Give it `outcome: { time: COLUMN, unit: years, event: COLUMN }`.",
      );
    } else if (study && needsTimes && hasBinaryOutcome(study)) {
      reportIssue(
        path,
        `The study "${study.name}" has no follow-up times, which ${path[0]} needs.`,
        "Give its outcome a `time` and a `unit`.",
      );
    }
  }

  requireUnique(studyNames, "study", (index) => ["studies", studyNames[index]]);
  const experiments = signatures.map(({ study }) => study);
  requireUnique(experiments, "experiment", (index) => ["signatures", experiments[index]]);
  experiments.forEach((name) => findStudy(name, ["signatures", name]));
  for (const { name, outcome } of studies) {
    const { time, unit, censorAt } = outcome ?? {};
    const path = ["studies", name, "outcome"];
    const formatMissingKey = (key: string) => `\`${[...path, key].join(".")}\` is missing.`;
    if (time !== undefined && unit === undefined) {
      reportIssue(path, formatMissingKey("unit"), formatSuggestion("", timeUnitSchema.options));
    } else if (time === undefined && (unit ?? censorAt) !== undefined) {
      reportIssue(
        path,
        formatMissingKey("time"),
        "Name its column. A yes/no outcome has no `unit` or `censorAt`.",
      );
    }
  }

  const terms = signatures.flatMap(({ study, terms }) =>
    terms.map(({ name }) => ({ study, name })),
  );
  const termNames = terms.map(({ name }) => name);
  requireUnique(termNames, "term", (index) => [
    "signatures",
    terms[index].study,
    "terms",
    termNames[index],
  ]);

  const cohorts = (factors?.studies ?? []).map((name, index) =>
    findStudy(name, ["factors", "studies", index]),
  );
  if (factors?.scale === "poe" && cohorts.length === 1) {
    reportIssue(
      ["factors", "scale"],
      "The poe scale is for pooling, and there is one study.",
      "Remove `scale`, or add a study.",
    );
  }
  requireUnique(factors?.studies ?? [], "study", (index) => ["factors", "studies", index]);
  requireUnique(factors?.anchors ?? [], "anchor", (index) => ["factors", "anchors", index]);
  const assay = metaSignature?.settings?.panelGenes;
  const hasAnchorList = outline.geneLists?.some(({ name }) => name !== assay);
  if (factors && !factors.anchors && terms.length === 0 && !hasAnchorList) {
    reportIssue(
      ["factors"],
      "The factor search has nothing to start from.",
      "List genes under `anchors`, or add `signatures` or `geneLists`.",
    );
  }

  // Follow-up times in any cohort enable the survival search, even without a `survival` section.
  const timedCohort = cohorts.find((study) => study?.outcome?.time);
  for (const key of ["survival", "validation"] as const) {
    if (!outline[key]) continue;
    if (!factors && key === "survival") {
      reportIssue([key], "There are no factors for survival to use.", "Add `factors`.");
    } else if (!factors && !metaSignature) {
      reportIssue([key], "There is no model to validate.", "Add `factors` or `metaSignature`.");
    }
    cohorts.forEach((study) => requireOutcome(study, [key], key === "survival" || !!timedCohort));
  }

  if (outline.appraisal?.folds && !validation) {
    cohorts.forEach((study) => requireOutcome(study, ["validation", "folds"], !!timedCohort));
  }

  if (timedCohort && !survival && !validation && !outline.appraisal?.folds) {
    cohorts.forEach((study, index) => {
      if (!study || (study.outcome && !hasBinaryOutcome(study))) return;
      reportIssue(
        ["factors", "studies", index],
        `The study "${study.name}" has no follow-up times and "${timedCohort.name}" has, but one survival model is fitted to all the pooled studies.`,
        `Give "${study.name}" an \`outcome\` with a \`time\`, or remove it here. For factors without a survival model, give none of them times.`,
      );
    });
  }

  const covariates = survival?.covariates ?? [];
  requireUnique(covariates, "covariate", (index) => ["survival", "covariates", index]);
  const termNameSet = new Set(termNames);
  covariates.forEach((name, index) => {
    if (termNameSet.has(name)) {
      const message = `"${name}" names both a covariate and a term.`;
      reportIssue(["survival", "covariates", index], message, "Rename one of them.");
    }
  });

  requireUnique(validation?.studies ?? [], "study", (index) => ["validation", "studies", index]);
  const trainingStudies = new Set((factors ?? metaSignature)?.studies);
  validation?.studies.forEach((name, index) => {
    const path = ["validation", "studies", index];
    if (trainingStudies.has(name)) {
      reportIssue(
        path,
        `The model is fitted to "${name}", which cannot also test it.`,
        "Remove it here.",
      );
    } else requireOutcome(findStudy(name, path), path);
  });

  requireUnique(metaSignature?.studies ?? [], "study", (index) => [
    "metaSignature",
    "studies",
    index,
  ]);
  requireUnique(metaSignature?.strata ?? [], "column", (index) => [
    "metaSignature",
    "strata",
    index,
  ]);
  requireUnique(metaSignature?.methods ?? [], "method", (index) => [
    "metaSignature",
    "methods",
    index,
  ]);
  if (typeof assay === "string" && !outline.geneLists?.some(({ name }) => name === assay)) {
    reportIssue(
      ["metaSignature", "panelGenes"],
      `There is no gene list "${assay}".`,
      "Add the assay's file to `geneLists`, and give its name here.",
    );
  }
  if (metaSignature?.methods?.includes("factor-model") && !timedCohort) {
    reportIssue(
      ["metaSignature", "methods"],
      "The method factor-model needs a factor model with a survival search.",
      "Add a `factors` section whose studies have follow-up times, or remove the method.",
    );
  }
  const timedStudies = metaSignature?.studies.filter(
    (name) => studiesByName.get(name)?.outcome?.time,
  );
  if (
    metaSignature?.methods?.includes("factor-model") &&
    timedStudies!.length < Math.min(2, metaSignature.studies.length)
  ) {
    reportIssue(
      ["metaSignature", "methods"],
      "The method factor-model needs follow-up times in every training set: in two pooled studies, or in the only one.",
      "Give their outcomes a `time`, or remove the method.",
    );
  }
  metaSignature?.studies.forEach((name, index) => {
    const path = ["metaSignature", "studies", index];
    requireOutcome(findStudy(name, path), path);
  });
  return issues.slice(0, MAX_PROBLEMS);
}

function hasBinaryOutcome({ outcome }: AnalysisOutline["studies"][number]): boolean {
  return outcome?.event !== undefined && outcome.time === undefined && outcome.unit === undefined;
}
