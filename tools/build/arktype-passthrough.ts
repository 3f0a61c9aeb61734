// Replaces ArkType in prisma-runtime.js with schemas that accept every value. Prisma applies them
// only to constants: the contract, which the build validates, and the client's options. Constructing
// the real schemas costs more CPU time than starting PGlite. An ArkType method that is not listed
// here throws on import, and prisma.test.ts compares the client with that of the unmodified package.
const SCHEMA_METHODS = [
  "atLeastLength",
  "readonly",
  "array",
  "or",
  "narrow",
  "omit",
  "merge",
  "exclude",
  "default",
  "onUndeclaredKey",
];

const getSchema = () => schema;
const schema: object = Object.assign(
  (value: unknown) => value,
  { "~standard": { version: 1, validate: (value: unknown) => ({ value }) } },
  Object.fromEntries(SCHEMA_METHODS.map((name) => [name, getSchema])),
);

export const type = Object.assign(() => schema, {
  errors: class {},
  declare: () => ({ type: getSchema }),
  enumerated: getSchema,
  string: schema,
});
export const scope = () => ({ type });
