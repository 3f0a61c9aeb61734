import DataLoader from "dataloader";

/**
 * Combines the calls of one event loop iteration into calls of `processBatch`, which must return
 * one result, or a promise of it, for each item in order.
 */
export function createBatcher<Item, Result>(
  processBatch: (items: Item[]) => Promise<(Result | Promise<Result>)[]>,
): (item: Item) => Promise<Result> {
  const loader = new DataLoader(async (items: readonly Item[]) => processBatch([...items]), {
    cache: false,
    maxBatchSize: 500,
    // The default schedule would dispatch before the iteration's other I/O callbacks have run.
    batchScheduleFn: setImmediate,
  });
  return async (item) => loader.load(item);
}
