export * from "./absolute-risk";
export * from "./calibration";
export * from "./censored-mean";
export * from "./outcome-model";
export * from "./settings";
