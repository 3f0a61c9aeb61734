// Entry point of the timing subprocess: calls one export of a benchmark module.
import { readFile, writeFile } from "node:fs/promises";
import { deserialize, serialize } from "node:v8";
import { measureCost } from "./cost";

const [benchmarkUrl, name] = process.argv.slice(2);
const exported = (await import(benchmarkUrl)) as Record<string, (input: unknown) => unknown>;
const input: unknown = deserialize(await readFile("input"));
await writeFile("output", serialize(await measureCost(() => exported[name](input))));
