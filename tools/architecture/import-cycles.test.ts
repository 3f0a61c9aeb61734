import { expect, test } from "vitest";
import { readImportGraph } from "./import-graph";

/** One cycle for each back edge of a depth-first search. */
function findCycles(graph) {
  const cycles = [];
  const visited = new Set();
  function visitFile(path, ancestors) {
    const index = ancestors.indexOf(path);
    if (index >= 0) cycles.push([...ancestors.slice(index), path].join(" -> "));
    if (visited.has(path)) return;
    visited.add(path);
    for (const imported of graph[path]?.imports ?? [])
      visitFile(imported.path, [...ancestors, path]);
  }
  for (const path in graph) visitFile(path, []);
  return cycles;
}

test("no imports form a cycle", async () => {
  const graph = await readImportGraph();
  expect(findCycles(graph)).toEqual([]);

  graph["libs/base/task/src/task.ts"].imports.push({ path: "libs/base/task/src/index.ts" });
  expect(findCycles(graph)).toHaveLength(1);
});
