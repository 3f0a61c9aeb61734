export interface SurvivalStep {
  years: number;
  /** The number of patients at risk just before `years`. */
  atRisk: number;
  events: number;
  censored: number;
  survival: number;
}

/** Returns the tick times from 0 to `end`, for both the axis and the table of numbers at risk. */
export function computeTimeTicks(end: number): number[] {
  const exponent = Math.floor(Math.log10(end / 7));
  const step = [1, 2, 5, 10].find((digit) => Number(`${digit}e${exponent}`) >= end / 7) ?? 10;
  return Array.from({ length: 8 }, (_, tick) => Number(`${tick * step}e${exponent}`)).filter(
    (time) => time <= end,
  );
}
