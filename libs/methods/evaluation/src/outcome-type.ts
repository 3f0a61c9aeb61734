// Models and metrics always see an event as unfavourable. Only results show the user's coding.
import type { SurvivalOutcomes } from "./types";

/** `binary` has an unfavourable event, and `response` is a binary outcome with a favourable one. */
export type OutcomeType = "survival" | "binary" | "response";

export interface OutcomeCoding {
  /** Set if the user's event is favourable. `events` is then its complement: 1 for a non-responder. */
  isFavorable?: boolean;
}

export function hasTimes({ years }: Pick<SurvivalOutcomes, "years">): boolean {
  return Array.from(years).some(Number.isFinite);
}

export function getOutcomeType({
  years,
  isFavorable,
}: Pick<SurvivalOutcomes, "years"> & OutcomeCoding): OutcomeType {
  if (isFavorable) return "response";
  return hasTimes({ years }) ? "survival" : "binary";
}

/** An undefined `type` is that of a result stored by release 0.1.0, and is treated as `survival`. */
export function isBinaryOutcome(type: OutcomeType | undefined): boolean {
  return type === "binary" || type === "response";
}

/** The type whose terms apply to all of `types`. C is also defined for binary outcomes, so a mixture is `survival`. */
export function getCommonOutcomeType(types: (OutcomeType | undefined)[]): OutcomeType {
  if (types.length === 0 || !types.every(isBinaryOutcome)) return "survival";
  return types.includes("binary") ? "binary" : "response";
}

/** Converts `events` to the user's coding, in which 1 is a responder if `isFavorable`. */
export function getUserCodedEvents(
  events: ArrayLike<number>,
  { isFavorable }: OutcomeCoding,
): Float64Array {
  return Float64Array.from(events, (event) => (isFavorable ? 1 - event : event));
}

/** The count that limits an estimate's precision: the events or, for a binary outcome, the smaller class. */
export function getEffectiveEventCount(
  { patients, events }: Record<"patients" | "events", number>,
  type: OutcomeType | undefined,
): number {
  return isBinaryOutcome(type) ? Math.min(events, patients - events) : events;
}
