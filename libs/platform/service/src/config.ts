import { readFileSync } from "node:fs";
import { type ChannelOptions, isLoopback, parseAddresses, type TokenRole } from "@metafactor/api";
import { createInputError } from "@metafactor/errors";
import type { NatsOptions } from "@metafactor/queue";
import { z } from "zod";
import { type Environment, isServiceLink, type VariableName } from "./environment-variables";

export type { Environment };

export const textSchema = z.string({ error: "It must be set" });
export const portSchema = z.coerce.number().int().min(0).max(65_535);
export const createCountSchema = (fallback: number) =>
  z.coerce.number().int().min(1).default(fallback);
export const createSecondsSchema = (fallback: number) =>
  z.coerce.number().min(1).max(86_400).default(fallback);

export const databaseUrlSchema = z
  .url({ protocol: /^postgres(ql)?$/, error: "Expected a postgresql:// URL", abort: true })
  .refine(
    (address) => isLocalOrHasSslMode(new URL(address)),
    "Add ?sslmode=verify-full for a server on another machine, or on a private network ?sslmode=disable",
  );

/** Without `sslmode`, the Postgres driver sends sample ids and scores unencrypted. */
function isLocalOrHasSslMode({ hostname, searchParams }: URL): boolean {
  const host = searchParams.get("host") ?? hostname;
  const isSocket = /^(\/|%2F|$)/i.test(host);
  return isSocket || isLoopback(host) || searchParams.has("sslmode");
}

const tokenSchema = textSchema.regex(
  /^[\w.~+/=-]{16,}$/,
  "A token is 16 or more letters, digits or -._~+/=",
);
const tokenListSchema = textSchema
  .transform((list) => list.split(/[\s,]+/).filter(Boolean))
  .pipe(z.array(tokenSchema))
  .default([]);

/**
 * Reads `METAFACTOR_NAME` for each name, or else the file that `METAFACTOR_NAME_FILE` names. An
 * empty variable counts as unset. Error messages omit the value, since it may be a secret.
 */
export function readSettings<Shape extends z.ZodRawShape>(
  shape: Shape & Record<Exclude<keyof Shape, VariableName>, never>,
  environment: Environment,
) {
  const readVariable = (name: string) => {
    const value = isServiceLink(name, environment[name]) ? undefined : environment[name];
    const path = environment[`${name}_FILE`];
    return value?.trim() || (path ? readSettingFile(name, path) : undefined);
  };
  const entries = Object.keys(shape).map((key) => [key, readVariable(`METAFACTOR_${key}`)]);
  const { data, error } = z.object<Shape>(shape).safeParse(Object.fromEntries(entries));
  if (!error) return data;
  throw createInputError(
    ...error.issues.map(({ path, message }) => ({
      message: `METAFACTOR_${String(path[0])}: ${message}.`,
    })),
  );
}

function readSettingFile(name: string, path: string): string {
  let content;
  try {
    content = readFileSync(path, "utf8").trim();
  } catch (error) {
    const reason = (error as NodeJS.ErrnoException).code;
    throw createInputError({
      message: `${name}_FILE names a file that cannot be read (${reason}).`,
    });
  }
  if (!content) throw createInputError({ message: `${name}_FILE names an empty file.` });
  return content;
}

export function readClientOptions(server: string, environment: Environment): ChannelOptions {
  const settings = readSettings(
    { TOKEN: tokenSchema.optional(), TLS_CA: textSchema.optional() },
    environment,
  );
  return { addresses: parseAddresses(server), token: settings.TOKEN, authority: settings.TLS_CA };
}

export interface ListenerOptions {
  host: string;
  port: number;
  /** If every list is empty, as under `serve --anyone`, calls need no token. */
  tokens: Record<TokenRole, string[]>;
  tls?: { certificate: string; key: string };
}

export function readListenerOptions(
  defaultPort: number,
  environment: Environment,
): ListenerOptions {
  const settings = readSettings(
    {
      HOST: textSchema.default("127.0.0.1"),
      PORT: portSchema.default(defaultPort),
      READ_TOKENS: tokenListSchema,
      WRITE_TOKENS: tokenListSchema,
      WORKER_TOKENS: tokenListSchema,
      TLS_CERT: textSchema.optional(),
      TLS_KEY: textSchema.optional(),
      WITHOUT_TLS: z.stringbool({ error: "Expected true or false" }).default(false),
    },
    environment,
  );
  const { TLS_CERT: certificate, TLS_KEY: key } = settings;
  if ((certificate === undefined) !== (key === undefined)) {
    throw createInputError({
      message: "TLS requires both METAFACTOR_TLS_CERT and METAFACTOR_TLS_KEY.",
    });
  }
  if (certificate === undefined && !isLoopback(settings.HOST) && !settings.WITHOUT_TLS) {
    throw createInputError({
      message: `On ${settings.HOST} without TLS, tokens and patients' data would be sent unencrypted.`,
      remedy:
        "Set METAFACTOR_TLS_CERT and METAFACTOR_TLS_KEY, or on a private network METAFACTOR_WITHOUT_TLS=true.",
    });
  }
  const byRole = {
    read: settings.READ_TOKENS,
    write: settings.WRITE_TOKENS,
    worker: settings.WORKER_TOKENS,
  };
  checkTokens(byRole);
  return {
    host: settings.HOST,
    port: settings.PORT,
    tokens: byRole,
    tls: certificate === undefined ? undefined : { certificate, key: key! },
  };
}

function checkTokens(byRole: Record<TokenRole, string[]>): void {
  const allTokens = Object.values(byRole).flatMap((list) => [...new Set(list)]);
  if (new Set(allTokens).size < allTokens.length)
    throw createInputError({ message: "The same token is listed for two roles." });
  if (allTokens.length > 0) return;
  throw createInputError({
    message: "Without tokens, anyone who can reach the port could read patients' data.",
    remedy:
      "Set METAFACTOR_WRITE_TOKENS to the output of `openssl rand -hex 24`. `metafactor stack` generates tokens itself.",
  });
}

export function readNatsOptions(environment: Environment): NatsOptions {
  const optional = textSchema.optional();
  const settings = readSettings(
    {
      NATS_URL: textSchema
        .refine(
          (list) => !list.includes("@"),
          "Set credentials in separate variables, not in the URL",
        )
        .default("nats://127.0.0.1:4222"),
      NATS_TOKEN: optional,
      NATS_USER: optional,
      NATS_PASSWORD: optional,
      NATS_CREDS: optional,
      NATS_CA: optional,
      NATS_CERT: optional,
      NATS_KEY: optional,
    },
    environment,
  );
  const servers = settings.NATS_URL.split(",").map((server) => server.trim());
  const { NATS_CA: ca, NATS_CERT: cert, NATS_KEY: key } = settings;
  const secure = ca ?? cert ?? servers.some((server) => server.startsWith("tls://"));
  return {
    servers,
    token: settings.NATS_TOKEN,
    user: settings.NATS_USER,
    password: settings.NATS_PASSWORD,
    credentials: settings.NATS_CREDS && `${settings.NATS_CREDS}\n`,
    tls: secure ? { ca, cert, key } : undefined,
  };
}
