export * from "./nats-queue";
export * from "./queue";
export * from "./worker";
