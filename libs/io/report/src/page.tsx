// Numbered figures and tables, and the cross-references to them.
import {
  CaptionedFigure,
  type TableColumn,
  DataTable,
  type DrawFunction,
  FigurePanel,
  SvgPlot,
} from "@metafactor/components";
import { type ComponentChildren, createContext } from "preact";
import { useContext } from "preact/hooks";

/** The state of one rendering pass. Components are rendered once each, in document order. */
export interface RenderPass {
  counts: { Figure: number; Table: number };
  /** The element id of the first figure or table with each label. */
  idsByLabel: Map<string, string>;
  /** Unset in the first pass, which only collects `idsByLabel` and draws no plots. */
  document?: Document;
}

export const RenderPassContext = createContext<RenderPass>(null!);

const PHONE_WIDTH = 340;
const PANEL_LETTERS = "abcdefghijklmnopqrstuvwxyz";

interface CaptionProps {
  title: string;
  note: ComponentChildren;
  /** The key by which `CrossReference` finds this figure or table. */
  label?: string;
  /** The published counterpart, as in "Merl et al., figure 5". */
  source?: string;
}

function useCaption(kind: "Figure" | "Table", { title, note, label, source }: CaptionProps) {
  const { counts, idsByLabel } = useContext(RenderPassContext);
  const id = `${kind}-${++counts[kind]}`;
  if (label && !idsByLabel.has(label)) idsByLabel.set(label, id);
  const citation = source && ` After ${source.replace(/ (?=\d)/, "\u00a0")}.`;
  return { id, caption: [<b>{`${kind} ${counts[kind]}. ${title}. `}</b>, note, citation] };
}

export function ReportTable<Row>(
  props: CaptionProps & { rows: readonly Row[]; columns: TableColumn<Row>[] },
) {
  const { id, caption } = useCaption("Table", props);
  return (
    <div class="table" id={id}>
      <DataTable isStackable caption={caption} rows={props.rows} columns={props.columns} />
    </div>
  );
}

export interface PanelDefinition {
  title?: string;
  note?: string;
  /** A wide panel is also drawn at phone width, because scaling would make its text illegible. */
  isWide?: boolean;
  draw: DrawFunction;
}

type OptionalPanel = PanelDefinition | false | null | undefined;

/** Omits falsy `panels`, and renders nothing if none remains. */
export function ReportFigure({ panels, ...props }: CaptionProps & { panels: OptionalPanel[] }) {
  const definedPanels = panels.filter((panel) => !!panel);
  return definedPanels.length > 0 && <NumberedFigure {...props} panels={definedPanels} />;
}

function NumberedFigure({ panels, ...props }: CaptionProps & { panels: PanelDefinition[] }) {
  const { document } = useContext(RenderPassContext);
  const hasLetters = panels.length > 1 && panels.length <= PANEL_LETTERS.length;
  return (
    <CaptionedFigure {...useCaption("Figure", props)}>
      {document &&
        panels.map(({ draw, ...panel }, index) => (
          <FigurePanel {...panel} letter={hasLetters ? PANEL_LETTERS[index] : undefined}>
            {panel.isWide ? (
              <>
                <div class="wide">
                  <SvgPlot draw={draw} canvas={{ document }} />
                </div>
                <div class="narrow">
                  <SvgPlot draw={draw} canvas={{ document, width: PHONE_WIDTH }} />
                </div>
              </>
            ) : (
              <SvgPlot draw={draw} canvas={{ document }} />
            )}
          </FigurePanel>
        ))}
    </CaptionedFigure>
  );
}

/** Renders " See Figure 1 and Table 2.", skipping the `labels` that the report does not have. */
export function CrossReference({ labels }: { labels: string[] }) {
  const { idsByLabel } = useContext(RenderPassContext);
  const ids = labels.flatMap((label) => idsByLabel.get(label) ?? []);
  const links = ids.map((id, index) => [
    index === 0 ? " See " : index === ids.length - 1 ? " and " : ", ",
    <a href={`#${id}`}>{id.replace("-", "\u00a0")}</a>,
  ]);
  return ids.length > 0 && <>{links}.</>;
}

export function SummaryItem(props: {
  question: string;
  labels?: string[];
  children: ComponentChildren;
}) {
  return (
    <>
      <h3>{props.question}</h3>
      <p>
        {props.children}
        <CrossReference labels={props.labels ?? []} />
      </p>
    </>
  );
}

/** Highlights a warning inside a table cell. */
export function InlineWarning({ children }: { children: string }) {
  return <span class="flag">{children}</span>;
}
