import { createRange } from "@metafactor/matrix";
import { RandomGenerator, type RandomStream } from "@metafactor/mcmc";

/** Each patient's fold index, stratified by event status and study. */
export function assignFolds(
  { events, studies }: { events: ArrayLike<number>; studies?: ArrayLike<number> },
  foldCount: number,
  stream: RandomStream,
): number[] {
  const random = new RandomGenerator(stream);
  const patients = createRange(events.length)
    .map((index) => ({
      index,
      event: events[index],
      study: studies?.[index] ?? 0,
      key: random.drawUniform(),
    }))
    .sort((a, b) => b.event - a.event || a.study - b.study || a.key - b.key);
  const folds = new Array<number>(events.length);
  patients.forEach(({ index }, rank) => (folds[index] = rank % foldCount));
  return folds;
}
