import { expect, it } from "vitest";
import { transformSettings } from "./settings";

it.each(["median-center", "median-center-samples", "scale"])(
  "accepts %s only after log2",
  (step) => {
    expect(transformSettings.safeParse([step, "log2"]).error.message).toMatch(/after log2/);
    expect(transformSettings.safeParse(["quantile", "log2", step]).success).toBe(true);
  },
);
