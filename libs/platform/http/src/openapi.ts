import protobuf from "protobufjs";
import { isJsonField, isNullable, getJsonKey, getPublicFields } from "./contract";
import { errorCodes } from "./errors";
import type { RpcMethod } from "./methods";
import { NDJSON_MEDIA_TYPE } from "./requests";

type Schema = Record<string, unknown>;

const stringSchema = { type: "string" };
const scalars: Record<string, Schema> = {
  string: stringSchema,
  bytes: { ...stringSchema, contentEncoding: "base64" },
  bool: { type: "boolean" },
  double: { type: "number" },
  float: { type: "number" },
};

const createObjectSchema = (properties: Schema, required: string[] = []) => ({
  type: "object",
  properties,
  required,
});
const createJsonContent = (schema: Schema) => ({ "application/json": { schema } });
const createPathParameter = (name: string, description: string) => ({
  name,
  in: "path",
  required: true,
  description,
  schema: stringSchema,
});
const createResponses = (description: string, content: object) => ({
  200: { description, content },
  default: { $ref: "#/components/responses/Error" },
});

const problem = createObjectSchema(
  {
    message: stringSchema,
    remedy: stringSchema,
    file: stringSchema,
    line: { type: "integer" },
    column: { type: ["integer", "string"] },
  },
  ["message"],
);
const error = createObjectSchema(
  {
    code: { enum: errorCodes },
    message: stringSchema,
    problems: { type: "array", items: problem },
  },
  ["code", "message", "problems"],
);

/** The routes that are not gRPC methods. */
const otherPaths = {
  "/runs/{run}/files/{path}": {
    get: {
      operationId: "DownloadFile",
      tags: ["Downloads"],
      description: "A result file of a run, identical to the file that `metafactor run` writes.",
      parameters: [
        createPathParameter("run", "The run's id, id prefix or name."),
        createPathParameter("path", "Such as factors/scores.tsv."),
      ],
      responses: createResponses("The file.", { "application/octet-stream": {} }),
    },
  },
  "/values/{hash}": {
    get: {
      operationId: "GetValue",
      tags: ["Downloads"],
      description: "A stored value of up to 16 MiB, such as a signature's `detail`.",
      parameters: [createPathParameter("hash", "64 hexadecimal digits.")],
      responses: createResponses("The value.", createJsonContent({})),
    },
  },
  "/access": {
    get: {
      operationId: "GetAccess",
      tags: ["Access"],
      description: "The permissions of the request's token, or of an anonymous request.",
      security: [{}, { token: [] }],
      responses: createResponses(
        "The permissions.",
        createJsonContent(
          createObjectSchema({ read: scalars.bool, write: scalars.bool }, ["read", "write"]),
        ),
      ),
    },
  },
};

/** Builds the OpenAPI 3.1 document from the descriptors that also encode the calls. */
export function buildOpenApiDocument(methods: RpcMethod[], version: string, base: string): object {
  const schemas: Record<string, Schema> = {};

  function getSchemaReference(type: protobuf.Type): Schema {
    if (!schemas[type.name]) {
      const schema = (schemas[type.name] = { description: type.comment ?? undefined });
      const properties = getPublicFields(type).map((field) => [
        getJsonKey(field),
        createFieldSchema(field),
      ]);
      Object.assign(schema, {
        type: "object",
        properties: Object.fromEntries(properties) as Schema,
      });
    }
    return { $ref: `#/components/schemas/${type.name}` };
  }

  function createValueSchema(field: protobuf.Field): Schema {
    const { resolvedType, type } = field;
    if (resolvedType instanceof protobuf.Type) return getSchemaReference(resolvedType);
    if (resolvedType) return { ...stringSchema, enum: Object.keys(resolvedType.values) };
    if (isJsonField(field)) return {};
    return scalars[type] ?? { type: "integer", ...(/^(u|fixed)/.test(type) && { minimum: 0 }) };
  }

  function createFieldSchema(field: protobuf.Field): Schema {
    const description = field.comment ?? undefined;
    const value = createValueSchema(field);
    // JSON has no NaN, so any floating-point field may be null.
    const nullable = isNullable(field) || value.type === "number";
    const itemSchema = nullable ? { anyOf: [value, { type: "null" }] } : value;
    if (field.map) return { description, type: "object", additionalProperties: itemSchema };
    return field.repeated
      ? { description, type: "array", items: itemSchema }
      : { description, ...itemSchema };
  }

  function createOperations({ rpc, request, response, reads, roles }: RpcMethod) {
    const roleNote = `Needs a ${roles.includes("read") ? "read or " : ""}write token.`;
    const common = {
      tags: [rpc.parent!.name],
      description: [rpc.comment, roleNote].filter(Boolean).join("\n\n"),
      responses: rpc.responseStream
        ? createResponses("One message per line. If the stream fails, the last line is an error.", {
            [NDJSON_MEDIA_TYPE]: { schema: getSchemaReference(response) },
          })
        : createResponses("The response.", createJsonContent(getSchemaReference(response))),
    };
    const body = getSchemaReference(request);
    const content = {
      ...createJsonContent(body),
      ...(rpc.requestStream && { [NDJSON_MEDIA_TYPE]: { schema: body } }),
    };
    const parameters = request.fieldsArray.map((field) => ({
      name: getJsonKey(field),
      in: "query",
      description: field.comment ?? undefined,
      schema: field.repeated
        ? { type: "array", items: createValueSchema(field) }
        : createValueSchema(field),
    }));
    return {
      ...(reads && { get: { ...common, operationId: rpc.name, parameters } }),
      post: {
        ...common,
        operationId: reads ? `${rpc.name}ByPost` : rpc.name,
        requestBody: { required: true, content },
      },
    };
  }

  const paths = Object.fromEntries(
    methods.map((method) => [`/${method.rpc.name}`, createOperations(method)]),
  );
  const services = [...new Set(methods.map(({ rpc }) => rpc.parent!))];
  return {
    openapi: "3.1.0",
    info: { title: "metafactor", version },
    servers: [{ url: base }],
    security: [{ token: [] }],
    tags: services.map(({ name, comment }) => ({ name, description: comment ?? undefined })),
    paths: { ...paths, ...otherPaths },
    components: {
      schemas,
      responses: {
        Error: {
          description: "The error.",
          content: createJsonContent(createObjectSchema({ error }, ["error"])),
        },
      },
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
    },
  };
}
