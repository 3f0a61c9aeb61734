import { metafactor } from "./generated/messages.js";

/** The messages of proto/metafactor/v1. */
export import v1 = metafactor.v1;

/** A message as plain data, with every field given. */
export type MessageFields<Properties> = Omit<Required<Properties>, "$unknowns">;

/** Each file's `FileDescriptorProto`, in base 64. */
export { descriptors } from "./generated/descriptors";
