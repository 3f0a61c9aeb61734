export * from "./disk-full";
export * from "./errors";
export * from "./parse-options";
