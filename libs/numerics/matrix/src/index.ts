export * from "./concatenate";
export * from "./cholesky";
export * from "./matrix";
export * from "./ranks";
export * from "./span";
export * from "./statistics";
export * from "./principal-components";
