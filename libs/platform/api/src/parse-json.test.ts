import { expect, test } from "vitest";
import { parseJson } from "./parse-json";

const createNestedJson = (depth) => "[".repeat(depth) + "]".repeat(depth);

test("JSON is rejected above 64 levels or 200,000 values", () => {
  expect(parseJson(createNestedJson(64), "input_json")).toEqual(JSON.parse(createNestedJson(64)));
  expect(() => parseJson(createNestedJson(65), "input_json")).toThrow(
    /input_json exceeds .* 64 levels/,
  );
  expect(parseJson(`[${Array(200_000).fill(1)}]`, "input_json")).toHaveLength(200_000);
  expect(() => parseJson(`[${Array(200_001).fill(1)}]`, "input_json")).toThrow("200000 values");
});

test("brackets and escaped quotes in strings do not count", () => {
  const value = ["\\", `"${"[{,".repeat(100_000)}`];
  expect(parseJson(JSON.stringify(value), "input_json")).toEqual(value);
});
