export * from "./blob-store";
export * from "./cached-loader";
export * from "./file-store";
export * from "./s3-store";
export { loadValue, saveValue } from "./values";
export { withWriteVerification } from "./verify";
