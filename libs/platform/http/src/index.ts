export type { HttpAppOptions } from "./app";
export * from "./listen-http";
