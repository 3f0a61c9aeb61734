// Loads the protobuf descriptors as reflection types, with their source comments.
import { descriptors } from "@metafactor/contracts";
import protobuf from "protobufjs";
import descriptor, { type IFileDescriptorProto } from "protobufjs/ext/descriptor.js";

interface SourceInfo {
  location: { path: number[]; leadingComments: string }[];
}

// Field numbers in descriptor.proto, which form the path of a comment's location.
const MESSAGES = 4;
const SERVICES = 6;
const MEMBERS = 2;

export function loadContract(): protobuf.Root {
  const file = descriptors.map(
    (bytes) =>
      descriptor.FileDescriptorProto.decode(Uint8Array.fromBase64(bytes)) as IFileDescriptorProto,
  );
  const root = protobuf.Root.fromDescriptor({ file });
  for (const { package: scope, messageType = [], service = [], sourceCodeInfo } of file) {
    for (const { path, leadingComments } of (sourceCodeInfo as SourceInfo | null)?.location ?? []) {
      const [definitionKind, index, part, member] = path;
      if (!leadingComments || (definitionKind !== MESSAGES && definitionKind !== SERVICES))
        continue;
      const owner = root.lookup(
        `${scope}.${(definitionKind === MESSAGES ? messageType : service)[index].name}`,
      );
      const members =
        owner instanceof protobuf.Type
          ? owner.fieldsArray
          : (owner as protobuf.Service).methodsArray;
      const target = path.length === 2 ? owner : part === MEMBERS && members[member];
      if (target) target.comment = leadingComments.replace(/^ /gm, "").trim();
    }
  }
  return root;
}

/** A string field such as `result_json` contains JSON, which is inlined under the key `result`. */
export function isJsonField({ name, type }: protobuf.Field): boolean {
  return type === "string" && name.endsWith("Json");
}

export function getJsonKey(field: protobuf.Field): string {
  return isJsonField(field) ? field.name.slice(0, -"Json".length) : field.name;
}

/** Whether an unset `field` is serialized as null instead of its type's default value. */
export function isNullable(field: protobuf.Field): boolean {
  const isMessage = field.resolvedType instanceof protobuf.Type;
  return !field.repeated && !field.map && (isMessage || field.partOf !== null);
}

/**
 * Whether this is the `failure` field of an `outcome` oneof, which HTTP reports as an error status.
 */
export function isFailedOutcome({ name, partOf }: protobuf.Field): boolean {
  return name === "failure" && partOf?.name === "outcome";
}

/** Omits the failure outcome, and the stack trace, which would expose server internals. */
export function getPublicFields(type: protobuf.Type): protobuf.Field[] {
  return type.fieldsArray.filter((field) => !isFailedOutcome(field) && field.name !== "stack");
}
