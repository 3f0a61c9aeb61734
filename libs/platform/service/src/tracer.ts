import { AsyncLocalStorage } from "node:async_hooks";
import type { Environment } from "./config";

export interface SpanOptions {
  kind: "INTERNAL" | "PRODUCER" | "CONSUMER" | "SERVER";
  /** In the format of the W3C `traceparent` header. */
  parent?: string;
  /** The trace id to use if `parent` is undefined. */
  traceId?: string;
  /** Ids and constants only: never a user's name for something, an input or an error message. */
  attributes: Record<string, string | number>;
}

export interface Span {
  traceparent: string;
  /** `failure` is an error code. Calls after the first are ignored. */
  end: (failure?: string) => void;
}

export interface Tracer {
  start: (name: string, options: SpanOptions) => Span;
  /** Flushes the buffered spans, with a timeout. */
  close: () => Promise<void>;
}

/** The current `traceparent`, which is propagated in NATS messages and gRPC calls. */
export const currentTrace = new AsyncLocalStorage<string>();

export const getTraceparent = () => currentTrace.getStore();

/** Returns undefined, without loading the OpenTelemetry SDK, unless an OTLP endpoint is set. */
export async function openTracer(service: string, version: string, environment: Environment) {
  const {
    OTEL_EXPORTER_OTLP_ENDPOINT: defaultEndpoint,
    OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: tracesEndpoint,
  } = environment;
  if (!defaultEndpoint?.trim() && !tracesEndpoint?.trim()) return undefined;
  const { createOtlpTracer } = await import("./otlp-tracer");
  return createOtlpTracer(service, version, (tracesEndpoint?.trim() || defaultEndpoint)!);
}
