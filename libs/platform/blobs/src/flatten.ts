import { createHash } from "node:crypto";
import type { Matrix } from "@metafactor/matrix";
import { isPlainObject, getTypeName } from "@metafactor/task";

const arrayClasses = [
  Int8Array,
  Uint8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  Float32Array,
  Float64Array,
  BigInt64Array,
  BigUint64Array,
];
export const arrayTypes = new Map(arrayClasses.map((type) => [type.name, type]));

export type TypedArray = InstanceType<(typeof arrayClasses)[number]>;
export type BinaryPart = Matrix | TypedArray;

/** A value in the canonical form of value.proto. `parts` share memory with the original value. */
export interface FlatValue {
  tree: string;
  parts: BinaryPart[];
}

export function flattenValue(value: unknown): FlatValue {
  const parts: BinaryPart[] = [];
  const visit = (node: unknown): unknown => {
    if (node === null || typeof node === "boolean") return node;
    if (node === undefined) return "$undefined";
    if (typeof node === "string") return node.startsWith("$") ? `$${node}` : node;
    if (Object.is(node, -0)) return "$-0";
    if (typeof node === "number") return Number.isFinite(node) ? node : `$${node}`;
    if (Array.isArray(node)) return Array.from(node, visit);
    if (arrayTypes.has(getTypeName(node))) return `$#${parts.push(node as TypedArray) - 1}`;
    if (!isPlainObject(node)) throw new TypeError(`A ${getTypeName(node)} cannot be stored.`);
    if (isMatrix(node)) return `$#${parts.push(node) - 1}`;
    const entries = Object.entries(node).filter(([, child]) => child !== undefined);
    return Object.fromEntries(entries.map(([key, child]) => [key, visit(child)]));
  };
  return { tree: JSON.stringify(visit(value)), parts };
}

export function unflattenValue({ tree, parts }: FlatValue): unknown {
  const visit = (node: unknown): unknown => {
    if (typeof node === "string" && node.startsWith("$")) {
      if (node[1] === "$") return node.slice(1);
      if (node[1] === "#") return parts[Number(node.slice(2))];
      return node === "$undefined" ? undefined : Number(node.slice(1));
    }
    if (Array.isArray(node)) return node.map(visit);
    if (!isPlainObject(node)) return node;
    for (const key of Object.keys(node)) node[key] = visit(node[key]);
    return node;
  };
  return visit(JSON.parse(tree));
}

export function computeValueHash({ tree, parts }: FlatValue): string {
  const hash = createHash("sha256").update(`${tree}\n`);
  for (const part of parts) {
    const description =
      "rowIds" in part ? [part.rowIds, part.columnIds] : [getTypeName(part), part.length];
    hash.update(`${JSON.stringify(description)}\n`).update(getBytes(part));
  }
  return hash.digest("hex");
}

export function getBytes(part: BinaryPart): Uint8Array {
  const { buffer, byteOffset, byteLength } = "rowIds" in part ? part.values : part;
  return new Uint8Array(buffer, byteOffset, byteLength);
}

function isMatrix(node: object): node is Matrix {
  const { rowIds, columnIds, values } = node as Partial<Matrix>;
  return (
    values instanceof Float64Array &&
    Object.keys(node).length === 3 &&
    areIds(rowIds) &&
    areIds(columnIds) &&
    values.length === rowIds.length * columnIds.length
  );
}

/** Rejects unpaired surrogates, which protobuf's UTF-8 strings cannot encode. */
function areIds(ids: unknown): ids is string[] {
  return Array.isArray(ids) && ids.every((id) => typeof id === "string" && !/\p{Cs}/u.test(id));
}
