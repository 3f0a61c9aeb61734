/** Throws a `RangeError` if no item has this `name`. Names in an analysis are validated earlier. */
export function getByName<T extends { name: string }>(items: readonly T[], name: string): T {
  const item = items.find((item) => item.name === name);
  if (!item) throw new RangeError(`No item is named "${name}".`);
  return item;
}
