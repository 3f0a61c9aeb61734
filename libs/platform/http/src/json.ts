// Converts messages to and from JSON for R and Python: every field is present, and 64-bit integers
// are numbers.
import { createInputError } from "@metafactor/errors";
import { isPlainObject } from "@metafactor/task";
import protobuf from "protobufjs";
import protojson from "protobufjs/ext/protojson.js";
import { isJsonField, isNullable, getJsonKey, getPublicFields } from "./contract";

export function toJson(type: protobuf.Type, message: object): Record<string, unknown> {
  const json: Record<string, unknown> = {};
  for (const field of getPublicFields(type)) {
    const value = (message as Record<string, unknown>)[field.name];
    const convertItem = (item: unknown) => valueToJson(field, item);
    if (field.map) {
      const entries = Object.entries(value ?? {});
      json[getJsonKey(field)] = Object.fromEntries(
        entries.map(([key, item]) => [key, convertItem(item)]),
      );
    } else if (field.repeated) {
      json[getJsonKey(field)] = Array.from((value ?? []) as ArrayLike<unknown>, convertItem);
    } else {
      json[getJsonKey(field)] =
        value == null && isNullable(field) ? null : convertItem(value ?? field.typeDefault);
    }
  }
  return json;
}

function valueToJson(field: protobuf.Field, value: unknown): unknown {
  const { resolvedType, type } = field;
  if (resolvedType instanceof protobuf.Type) return toJson(resolvedType, value as object);
  if (resolvedType) return resolvedType.valuesById[value as number];
  if (type === "bytes") return Buffer.from(value as Uint8Array).toString("base64");
  if (isJsonField(field)) return value ? JSON.parse(value as string) : null;
  return field.long ? Number(value) : value;
}

/** Validates a client's `json` and encodes it as a protobuf message of `type`. */
export function encodeJson(type: protobuf.Type, json: unknown): Uint8Array {
  const protoJson = toProtoJson(type, json);
  try {
    return type.encode(protojson.fromJson(type, protoJson)).finish();
  } catch (error) {
    const reason = (error as Error).message.replace(/^[\w.]*\./, "").slice(0, 200);
    throw createInputError({ message: `The request is not valid at ${reason}.` });
  }
}

/** Converts lenient JSON to ProtoJSON. For example, R serializes a one-element list as a scalar. */
function toProtoJson(type: protobuf.Type, json: unknown): object {
  if (!isPlainObject(json))
    throw createInputError({ message: `A ${type.name} must be a JSON object.` });
  const entries = Object.entries(json).filter(([, value]) => value !== null);
  return Object.fromEntries(
    entries.map(([key, value]) => {
      const field = findField(type, key);
      const { resolvedType } = field;
      const convertItem = (item: unknown) => {
        if (resolvedType instanceof protobuf.Type) return toProtoJson(resolvedType, item);
        // Python writes a missing number in a list as null, and jsonlite as "NA".
        return field.type === "double" && (item === null || item === "NA") ? "NaN" : item;
      };
      if (isJsonField(field)) return [field.name, JSON.stringify(value)];
      if (field.map) return [field.name, value];
      return [field.name, field.repeated ? [value].flat().map(convertItem) : convertItem(value)];
    }),
  );
}

/** Converts a query string to JSON. A repeated field is passed by repeating its key. */
export function queryToJson(type: protobuf.Type, query: URLSearchParams): object {
  return Object.fromEntries(
    [...new Set(query.keys())].map((key): [string, unknown] => {
      const field = findField(type, key);
      const values = query.getAll(key).map((text) => {
        const isBoolean = field.type === "bool" && /^(true|false)$/i.test(text);
        return isBoolean ? text.toLowerCase() === "true" : text;
      });
      if (field.repeated) return [key, values];
      if (values.length > 1) throw createInputError({ message: `${key} is given more than once.` });
      return [key, values[0]];
    }),
  );
}

/** Finds a field by its camelCase or snake_case `key`, such as `pageSize` or `page_size`. */
function findField(type: protobuf.Type, key: string): protobuf.Field {
  const name = protobuf.util.camelCase(key);
  const field = type.fieldsArray.find((candidate) => getJsonKey(candidate) === name);
  if (field) return field;
  const fieldKeys = type.fieldsArray.map(getJsonKey);
  throw createInputError({
    message: `${type.name} has no field ${JSON.stringify(key.slice(0, 80))}.`,
    remedy: fieldKeys.length > 0 ? `Choose from: ${fieldKeys.join(", ")}.` : "It takes none.",
  });
}
