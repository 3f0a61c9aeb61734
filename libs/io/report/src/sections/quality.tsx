import { createTextColumn } from "@metafactor/components";
import { drawSampleComponents, drawSampleDistributions } from "@metafactor/figures";
import type { QualityMetrics } from "@metafactor/normalize";
import { formatInteger } from "@metafactor/messages";
import { ReportFigure, ReportTable } from "../page";
import type { ReportData } from "../types";

const MAX_LISTED_OUTLIERS = 10;

export function QualitySection(data: ReportData) {
  const studies = data.studies.flatMap(({ name, quality, normalization = [] }) =>
    quality ? { name, normalization, ...quality } : [],
  );
  if (studies.length === 0) return null;
  return (
    <>
      <ReportTable<(typeof studies)[number]>
        title="Normalisation and outlying samples"
        note="A sample's distance from the gene medians is given as a multiple of the typical sample's. Outlying samples remain in the analysis; to exclude one, use the setting select."
        rows={studies}
        columns={[
          createTextColumn("Study", ({ name }) => name),
          createTextColumn(
            "Normalisation",
            ({ normalization }) => normalization.join(". ") || "None applied",
          ),
          createTextColumn("Outlying samples", formatOutliers),
        ]}
      />
      <ReportFigure
        title="Distribution of expression in each sample, as analysed"
        note="Dots are medians, boxes span the interquartile range, and whiskers the 5th to the 95th percentile. Outlying samples are orange. Normalised samples have similar distributions; a step along the axis suggests a batch effect."
        panels={studies.map((study) => ({
          title: study.name,
          draw: (canvas) => drawSampleDistributions(study, canvas),
        }))}
      />
      <ReportFigure
        title="Principal components of each study"
        note="Samples on the first two principal components (PC) of the study's most variable genes, with the percentage of variance explained. Clusters that match no known biology suggest a batch effect."
        panels={studies
          .filter(({ components }) => components.length === 2)
          .map((study) => ({
            title: study.name,
            draw: (canvas) => drawSampleComponents(study, canvas),
          }))}
      />
    </>
  );
}

function formatOutliers({ outliers, samples, distances }: QualityMetrics): string {
  const labels = outliers
    .slice(0, MAX_LISTED_OUTLIERS)
    .map((index) => `${samples[index]} (${distances[index].toFixed(1)}×)`);
  const omittedCount = outliers.length - labels.length;
  return labels.join(", ") + (omittedCount > 0 ? ` and ${formatInteger(omittedCount)} more` : "");
}
