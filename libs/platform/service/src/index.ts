export { readClientOptions } from "./config";
export * from "./gateway-service";
export * from "./local-server";
export { createScorer } from "./scoring";
export { findUnknownVariables } from "./environment-variables";
