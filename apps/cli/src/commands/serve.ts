import { DEFAULT_HTTP_PORT } from "@metafactor/api";
import type { Command } from "commander";
import { z } from "zod";
import { defineCommand } from "./command";

const portSchema = z.int().min(0).max(65_535);
const settingsSchema = z.strictObject({
  port: portSchema
    .default(DEFAULT_HTTP_PORT)
    .describe("The explorer and HTTP port; 0 selects a free port"),
  grpcPort: portSchema.default(0).describe("The gRPC port; 0 selects a free port"),
  anyone: z
    .boolean()
    .default(false)
    .describe("Disable authentication: any user of this machine may make any call"),
});

export type ServeSettings = z.output<typeof settingsSchema>;

export function configureCommand(command: Command): void {
  defineCommand(command, {
    settings: settingsSchema,
    example: "serve --workspace .metafactor",
    uses: ["threads", "workspace", "server"],
    async action(invocation) {
      const { serveWorkspace } = await import("../serve/serve");
      await serveWorkspace(invocation);
    },
  });
}
