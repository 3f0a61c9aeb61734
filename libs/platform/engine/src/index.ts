export type { RunEvent } from "./active-run";
export * from "./batcher";
export type { PeerEvents } from "./run-scheduler";
export * from "./engine";
export * from "./gateway";
export * from "./progress";
