export * from "./controls";
export * from "./gene-join";
export * from "./impute";
export * from "./screen";
export * from "./settings";

export * from "./single-sample";
export * from "./transform";
export * from "./background";
export * from "./counts";
export * from "./loess";
export * from "./quality";
export { normalizeQuantiles } from "./quantile";
export * from "./rma";
