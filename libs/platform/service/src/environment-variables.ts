import type { Problem } from "@metafactor/errors";
import { closest, distance } from "fastest-levenshtein";

export type Environment = Record<string, string | undefined>;

const PREFIX = "METAFACTOR_";

/** The variables of the command and of all services, which may share one environment. */
const VARIABLE_NAMES = [
  "NATS_URL",
  "NATS_TOKEN",
  "NATS_USER",
  "NATS_PASSWORD",
  "NATS_CREDS",
  "NATS_CA",
  "NATS_CERT",
  "NATS_KEY",
  "TLS_CA",
  "DRAIN_SECONDS",
  "LOG_LEVEL",
  "OPERATIONS_HOST",
  "OPERATIONS_PORT",
  "HOST",
  "PORT",
  "HTTP_PORT",
  "TLS_CERT",
  "TLS_KEY",
  "WITHOUT_TLS",
  "READ_TOKENS",
  "WRITE_TOKENS",
  "WORKER_TOKENS",
  "DATABASE_URL",
  "DATABASE_DIR",
  "DATA_DIR",
  "PROJECTION",
  "LEASE_SECONDS",
  "S3_BUCKET_URL",
  "S3_REGION",
  "S3_PREFIX",
  "S3_ACCESS_KEY_ID",
  "S3_SECRET_ACCESS_KEY",
  "S3_SESSION_TOKEN",
  "MAX_UPLOAD_MIB",
  "MAX_RUNS",
  "MAX_STARTS",
  "GATEWAY",
  "TOKEN",
  "THREADS",
  "CACHE_MIB",
  "SILENCE_SECONDS",
  "CACHE",
  "GEO_URL",
] as const;

export type VariableName = (typeof VARIABLE_NAMES)[number];

const knownVariables = VARIABLE_NAMES.flatMap((name) => [
  `${PREFIX}${name}`,
  `${PREFIX}${name}_FILE`,
]);

/**
 * Kubernetes sets environment variables for each Service in a namespace. A Service named
 * `metafactor` results in `METAFACTOR_PORT=tcp://10.0.0.1:7410`.
 */
export function isServiceLink(name: string, value = ""): boolean {
  return (
    /_SERVICE_(HOST|PORT(_\w+)?)$|_PORT_\d+_(TCP|UDP|SCTP)(_PROTO|_PORT|_ADDR)?$/.test(name) ||
    (name.endsWith("_PORT") && /^(tcp|udp|sctp):\/\//.test(value))
  );
}

/** Detects misspelled variables, which would otherwise leave a default, such as no TLS, in effect. */
export function findUnknownVariables(environment: Environment): Problem[] {
  return Object.entries(environment)
    .filter(([name, value]) => value && name.startsWith(PREFIX) && !knownVariables.includes(name))
    .filter(([name, value]) => !isServiceLink(name, value))
    .map(([name]) => {
      const nearest = closest(name, knownVariables);
      const isNear = distance(name, nearest) <= Math.max(2, (name.length - PREFIX.length) / 3);
      const remedy = isNear ? `Did you mean ${nearest}?` : "docs/services.md lists them.";
      return { message: `${name} is not a setting.`, remedy };
    });
}
