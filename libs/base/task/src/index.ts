export * from "./canonical-json";
export * from "./inline";
export { setModuleVersion } from "./module-version";
export * from "./task";
export * from "./value-types";
