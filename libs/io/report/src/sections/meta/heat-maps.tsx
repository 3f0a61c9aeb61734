import { countClasses } from "@metafactor/classifier";
import { drawHeatMap } from "@metafactor/figures";
import { computeMean, createRange, getRow, computeStandardDeviation } from "@metafactor/matrix";
import type { OutcomeTerms } from "@metafactor/messages";
import { ReportFigure, type PanelDefinition } from "../../page";
import type { ReportShenResults } from "../../types";

type Study = ReportShenResults["studies"][number];

export function HeatMapFigure({
  studies,
  results,
  terms,
}: ReportShenResults & { terms: OutcomeTerms }) {
  const { genes } = results.pooled.poe;
  const positiveGenes = createRange(genes.length).filter((gene) => genes[gene].weight > 0);
  const negativeGenes = createRange(genes.length).filter((gene) => genes[gene].weight <= 0);
  const columns = studies.map((study) => [...findPatients(study, 0), ...findPatients(study, 1)]);
  function createPanel(
    title: string,
    scale: { key: string; limit: number },
    getValues: (study: Study, gene: number) => Float64Array,
  ): PanelDefinition {
    const data = {
      ...scale,
      rows: [...positiveGenes, ...negativeGenes].map((gene) =>
        studies.flatMap((study, index) => {
          const values = getValues(study, gene);
          return columns[index].map((patient) => values[patient]);
        }),
      ),
      studies: studies.map((study) => ({ name: study.name, ...countClasses(study) })),
      bands: [
        { name: "weight > 0", count: positiveGenes.length },
        { name: "weight < 0", count: negativeGenes.length },
      ],
    };
    return { title, isWide: true, draw: (canvas) => drawHeatMap(data, canvas) };
  }
  return (
    <ReportFigure
      title="Heat map of the meta-signature genes"
      note={`Rows are genes, grouped by the sign of their weight and ordered by significance. Columns are patients: the bar below is grey for ${terms.favorableClass}s and black for ${terms.unfavorableClass}s. (a) −1 is certain under-expression, +1 certain over-expression, and 0 neither. (b) Standard deviations (SD) from the mean of each study's ${terms.favorableClass}s.`}
      source="Shen et al., figure 5"
      panels={[
        createPanel("Probability of expression", { key: "POE", limit: 1 }, (study, gene) =>
          getRow(study.poe, gene),
        ),
        createPanel("Expression", { key: "SD", limit: 3 }, standardizeByGoodOutcomes),
      ]}
    />
  );
}

/** `outcome` is 1 for poor and 0 for good. */
function findPatients({ poor }: Study, outcome: number): number[] {
  return createRange(poor.length).filter((patient) => poor[patient] === outcome);
}

function standardizeByGoodOutcomes(study: Study, gene: number): Float64Array {
  const values = getRow(study.expression, gene);
  const goodValues = findPatients(study, 0).map((patient) => values[patient]);
  const reference = computeStandardDeviation(goodValues) > 0 ? goodValues : values;
  const [center, scale] = [computeMean(reference), computeStandardDeviation(reference) || 1];
  return values.map((value) => (value - center) / scale);
}
