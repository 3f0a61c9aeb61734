/** Copies a report's `data`, applying `rename` to every user-defined name. */
export function replaceUserNames(data, rename) {
  const visit = (value, key) => {
    if (typeof value === "string")
      return ["kind", "joinBy"].includes(key) || /^F\d+$/.test(value) ? value : rename(value);
    if (Array.isArray(value)) return value.map((item) => visit(item, key));
    if (value?.constructor !== Object) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, visit(item, key)]));
  };
  return visit(data, "");
}

export const toMarkup = (name) =>
  `</title></style></svg><script>alert("${name}")</script><img src=x>&amp;`;
