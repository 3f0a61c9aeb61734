import { createDecimalColumn, createNumberColumn } from "@metafactor/components";
import { formatProbability } from "@metafactor/messages";
import type { JsonQueryResponse } from "../../api/types";
import * as column from "../../parts/columns";
import { GeneLink } from "../../parts/links";
import { type Column, InteractiveTable } from "../../parts/table";

type Loading = JsonQueryResponse<"getSignature">["loadings"][number];

const probabilityColumn: Column<Loading> = {
  ...createNumberColumn("Inclusion probability", (row) => row.probability, formatProbability, true),
  fields: { probability: (row) => row.probability },
};

/** `loadings` are sorted by decreasing absolute weight. */
export function SignatureGenes({ about, loadings }: { about: string; loadings: Loading[] }) {
  const maxWeight = Math.abs(loadings.at(0)?.weight ?? 0) || 1;
  const columns: Column<Loading>[] = [
    {
      heading: "Gene",
      getValue: ({ symbol }) => symbol,
      renderCell: ({ symbol, feature }) => <GeneLink symbol={symbol ?? feature} />,
    },
    { heading: "Feature", getValue: ({ feature }) => feature, minor: true },
    createDecimalColumn("Weight", ({ weight }) => weight, 3),
    column.createFractionColumn("Strength", ({ weight }) => Math.abs(weight ?? 0) / maxWeight),
    ...(loadings.some(({ probability }) => probability !== null) ? [probabilityColumn] : []),
  ];
  return (
    <InteractiveTable
      title="Genes"
      about={about}
      note="A positive weight means that expression rises with the score. Strength is the absolute weight divided by the largest."
      empty="No gene's inclusion probability exceeds the threshold. The run's files give every gene's probability."
      rows={loadings}
      columns={columns}
    />
  );
}
