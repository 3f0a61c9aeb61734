import { CaptionedFigure, FigurePanel, SvgPlot } from "@metafactor/components";
import type { Canvas, Figure } from "@metafactor/figures";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { useLoad } from "../api/use-load";
import { DownloadButton, createFileName, saveFile, saveTable } from "./download";
import { Card } from "./page";
import { LoadBoundary } from "./load-states";

/** The plotting code is most of the bundle, so it is loaded only by pages that have a figure. */
const loadFigures = () => import("./figures");
type Figures = Awaited<ReturnType<typeof loadFigures>>;

const MIN_WIDTH = 280;
const MAX_WIDTH = 1100;

interface Props<Data> {
  data: Data;
  make: (figures: Figures, data: Data) => Figure;
  /** The prefix of the downloaded files' names, which end with the figure's title. */
  about: string;
}

/** Renders a figure of `@metafactor/figures` at the width of its container. */
export function Chart<Data>(props: Props<Data>) {
  return (
    <LoadBoundary load={useLoad("figures", loadFigures)}>
      {(figures) => <LoadedChart {...props} figures={figures} />}
    </LoadBoundary>
  );
}

function LoadedChart<Data>({ data, make, about, figures }: Props<Data> & { figures: Figures }) {
  const figure = useMemo(() => make(figures, data), [JSON.stringify(data)]);
  const container = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState<number>();

  useLayoutEffect(() => {
    const element = container.current!;
    const updateWidth = () =>
      setWidth(Math.min(MAX_WIDTH, Math.max(MIN_WIDTH, element.clientWidth)));
    updateWidth();
    // Redrawing changes the height, which must not happen inside a ResizeObserver callback.
    const observer = new ResizeObserver(() => requestAnimationFrame(updateWidth));
    observer.observe(element);
    return () => observer.disconnect();
  }, []);

  const draw = (canvas: Canvas) => figure.draw(canvas);
  const plot = useMemo(
    () => width && <SvgPlot draw={draw} canvas={{ document, width }} />,
    [figure, width],
  );
  const name = `${about} ${figure.title}`;
  const saveSvg = () =>
    saveFile(createFileName(name, "svg"), [figures.serializeSvg(draw({ document, width }))]);
  function saveData(): void {
    const { header, rows } = figure.getTable();
    saveTable(name, header, rows);
  }
  const actions = (
    <>
      <DownloadButton label="SVG" of={figure.title} run={saveSvg} />
      <DownloadButton label="TSV" of={figure.title} run={saveData} />
    </>
  );
  return (
    <Card title={figure.title} actions={actions}>
      <CaptionedFigure caption={figure.caption}>
        <FigurePanel>
          <div ref={container}>{plot}</div>
        </FigurePanel>
      </CaptionedFigure>
    </Card>
  );
}
