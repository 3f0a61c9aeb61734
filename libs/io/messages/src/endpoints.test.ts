import { expect, it } from "vitest";
import { formatEndpoint } from "./endpoints";

it.each([
  ["death", "months", "overall survival"],
  ["relapse", undefined, "relapse"],
  ["local relapse", "months", "local relapse"],
  [null, "months", 'time to the event in column "status"'],
  [null, undefined, 'the event in column "status"'],
])("names the endpoint of the event %s with the time column %s", (eventKind, time, expected) => {
  expect(formatEndpoint(eventKind, { event: "status", time })).toBe(expected);
});
