import type { Canvas } from "@metafactor/figures";
import { type ComponentChild, type ComponentChildren, h } from "preact";

export type DrawFunction = (canvas: Canvas) => Element | Element[];

export function CaptionedFigure(props: {
  id?: string;
  caption: ComponentChildren;
  children: ComponentChildren;
}) {
  return (
    <figure id={props.id}>
      <div class="panels">{props.children}</div>
      <figcaption>{props.caption}</figcaption>
    </figure>
  );
}

interface PanelProps {
  title?: string;
  letter?: string;
  note?: string;
  /** If true, the panel spans the full width of the figure. */
  isWide?: boolean;
  children: ComponentChildren;
}

export function FigurePanel({ title, letter, note, isWide, children }: PanelProps) {
  return (
    <div class={isWide ? "panel whole" : "panel"}>
      {title !== undefined && (
        <h4>
          {letter && <b>{letter}</b>}
          {title}
        </h4>
      )}
      {children}
      {note && <p>{note}</p>}
    </div>
  );
}

/** Renders the SVG that `draw` creates on `canvas`. Preact escapes its text and attributes. */
export function SvgPlot({ draw, canvas }: { draw: DrawFunction; canvas: Canvas }) {
  return <>{[draw(canvas)].flat().map(convertNode)}</>;
}

function convertNode(node: Node): ComponentChild {
  if (node.nodeType !== node.ELEMENT_NODE) return node.textContent;
  const { localName, attributes, childNodes } = node as Element;
  const props = Object.fromEntries([...attributes].map(({ name, value }) => [name, value]));
  return h(localName, props, [...childNodes].map(convertNode));
}
