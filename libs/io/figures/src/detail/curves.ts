import { type SurvivalStep, computeTimeTicks } from "../survival-steps";
import type { CurveColumns } from "./types";

/** The number of steps that a downsampled curve keeps between two ticks of the axis. */
const STEPS_PER_TICK = 20;
/** A curve with more steps than this is downsampled. */
const MAX_STEPS = 160;

/**
 * Downsamples `steps` to a bounded size, for an axis that ends at `end` years. No merged step
 * spans a tick, so the numbers at risk and the survival there stay exact.
 */
export function toCurveColumns(steps: readonly SurvivalStep[], end: number): CurveColumns {
  const ticks = computeTimeTicks(end);
  const getBin = (years: number) => {
    const tick = ticks.findLastIndex((time) => time <= years);
    const part = Math.ceil((STEPS_PER_TICK * (years - ticks[tick])) / ticks[1]);
    return 2 * STEPS_PER_TICK * tick + part;
  };
  const merged = new Map<number, SurvivalStep>();
  steps.forEach(({ years, atRisk, events, censored, survival }, index) => {
    const bin = steps.length > MAX_STEPS ? getBin(years) : index;
    const previous = merged.get(bin);
    merged.set(bin, {
      years,
      atRisk: previous?.atRisk ?? atRisk,
      events: events + (previous?.events ?? 0),
      censored: censored + (previous?.censored ?? 0),
      survival,
    });
  });
  const getColumn = (name: keyof SurvivalStep) => [...merged.values()].map((step) => step[name]);
  return {
    years: getColumn("years"),
    atRisk: getColumn("atRisk"),
    events: getColumn("events"),
    censored: getColumn("censored"),
    survival: getColumn("survival"),
  };
}

export function toSurvivalSteps({
  years,
  atRisk,
  events,
  censored,
  survival,
}: CurveColumns): SurvivalStep[] {
  return years.map((time, index) => ({
    years: time,
    atRisk: atRisk[index],
    events: events[index],
    censored: censored[index],
    survival: survival[index],
  }));
}
