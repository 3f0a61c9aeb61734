import * as fc from "fast-check";
import { expect, test } from "vitest";
import { toCanonicalJson } from "./canonical-json";

test("the output is independent of key order", () => {
  const text = '{"__proto__":1,"a":[{"x":null,"y":"\\u0000"}],"b":0}';
  const value = { b: -0, c: undefined, a: [{ y: "\0", x: null }], ["__proto__"]: 1 };
  expect(toCanonicalJson(value, "input")).toBe(text);
});

test("any JSON value round-trips", async () => {
  const property = fc.property(fc.json(), (text) => {
    expect(JSON.parse(toCanonicalJson(JSON.parse(text), "input"))).toEqual(JSON.parse(text));
  });
  await fc.assert(property, { seed: 1 });
});

test.each([NaN, Infinity, undefined, new Float64Array(1), new Map()])("rejects %o", (item) => {
  expect(() => toCanonicalJson({ items: [1, item] }, "input")).toThrow(/input\.items\[1\]/);
});
