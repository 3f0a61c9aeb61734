import { expect, it } from "vitest";
import {
  formatConcordance,
  formatDecimal,
  formatEquation,
  formatInteger,
  formatList,
  formatPercent,
  formatProbability,
  formatPValue,
} from "./format";

it("formats numbers without rounding up to a threshold", () => {
  expect([formatInteger(1234567), formatDecimal(-0.001), formatDecimal(-0.5)]).toEqual([
    "1,234,567",
    "0.00",
    "−0.50",
  ]);
  expect([formatPercent(0.949), formatPercent(0.29), formatProbability(0.9999)]).toEqual([
    "94%",
    "29%",
    "> 0.99",
  ]);
  expect([0, 0.0314].map((value) => formatEquation("P", formatPValue(value)))).toEqual([
    "P < 0.0001",
    "P = 0.031",
  ]);
});

it("keeps the interval of C between 0 and 1", () => {
  expect(formatConcordance({ value: 0.9, standardError: 0.1 })).toBe("0.90 (0.70 to 1.00)");
});

it("counts the omitted items of a long list", () => {
  expect([formatList(["a"]), formatList([..."abc"], 2), formatList([..."abcd"], 2)]).toEqual([
    "a",
    "a, b and c",
    "a, b and 2 others",
  ]);
});
