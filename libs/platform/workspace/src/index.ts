export type { Workspace } from "./client";
export * from "./reconnecting-api";
export { isWorkspace } from "./layout";
export * from "./runner";
export * from "./server";
export * from "./workspace";
