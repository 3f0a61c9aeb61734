import type { SerializedError } from "@metafactor/api";
import { MetafactorError } from "@metafactor/errors";
import type { Logger } from "@metafactor/queue";
import { pino } from "pino";
import { z } from "zod";
import { type Environment, readSettings } from "./config";

/** Writes one JSON object per line to standard output. */
export function createLogger(service: string, version: string, environment: Environment): Logger {
  const levels = z.enum(["debug", "info", "warn", "error"]).default("info");
  return pino(
    {
      level: readSettings({ LOG_LEVEL: levels }, environment).LOG_LEVEL,
      base: { service, version, pid: process.pid },
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      serializers: { error: describeError },
    },
    pino.destination({ sync: true }),
  );
}

/**
 * An error message may contain a cell, a sample name or query parameters, so it is logged only for
 * the codes `unavailable` and `corrupt`. Other errors log their code, and internal ones their stack.
 */
function describeError(error: unknown): object {
  const { code, name, stack, problems } = Object(error) as Partial<Error> & SerializedError;
  if (code === "unavailable" || code === "corrupt") {
    return { code, message: problems?.[0]?.message };
  }
  if (problems && code !== "internal") return { code };
  const frames = stack?.match(/(?<=^ {4}at ).*(?:file:|node:|node_modules).*:\d+:\d+\)?$/gm);
  return { code, type: error instanceof MetafactorError ? undefined : name, frames };
}
