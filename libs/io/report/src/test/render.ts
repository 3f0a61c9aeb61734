import { parseHTML } from "linkedom";
import { h } from "preact";
import { renderToString } from "preact-render-to-string";
import { RenderPassContext } from "../page";

/** Renders `content` in two passes, as `renderReport` does, and returns the parsed container. */
export function renderContent(...content) {
  const { document } = parseHTML("<html></html>");
  const idsByLabel = new Map();
  const container = document.createElement("div");
  for (const pass of [{ idsByLabel }, { idsByLabel, document }]) {
    const value = { ...pass, counts: { Figure: 0, Table: 0 } };
    container.innerHTML = renderToString(h(RenderPassContext.Provider, { value }, content));
  }
  return container;
}
