export * from "./columns";
export * from "./data-table";
export * from "./figure";
export * from "./metric-tables";
export * from "./text";
