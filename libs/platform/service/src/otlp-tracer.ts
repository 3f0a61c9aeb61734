import { hostname } from "node:os";
import { setTimeout } from "node:timers/promises";
import { createInputError } from "@metafactor/errors";
import { ROOT_CONTEXT, SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import { parseTraceParent } from "@opentelemetry/core";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { detectResources, envDetector, resourceFromAttributes } from "@opentelemetry/resources";
import { BatchSpanProcessor, RandomIdGenerator, TracerProvider } from "@opentelemetry/sdk-trace";
import type { Tracer } from "./tracer";

const SHUTDOWN_TIMEOUT_MS = 3000;

/** The exporter reads the standard environment variables, such as `OTEL_EXPORTER_OTLP_HEADERS`. */
export function createOtlpTracer(service: string, version: string, endpoint: string): Tracer {
  // The exporter would silently replace an invalid `endpoint` with its default URL.
  if (!/^https?:$/.test(URL.parse(endpoint)?.protocol ?? "")) {
    throw createInputError({ message: "OTEL_EXPORTER_OTLP_ENDPOINT: Expected an http(s):// URL." });
  }
  const random = new RandomIdGenerator();
  let nextTraceId: string | undefined;
  const provider = new TracerProvider({
    resource: resourceFromAttributes({
      "service.name": `metafactor-${service}`,
      "service.version": version,
      "service.instance.id": `${hostname()}-${process.pid}`,
    }).merge(detectResources({ detectors: [envDetector] })),
    idGenerator: {
      generateTraceId: () => nextTraceId ?? random.generateTraceId(),
      generateSpanId: () => random.generateSpanId(),
    },
    spanProcessors: [new BatchSpanProcessor({ exporter: new OTLPTraceExporter() })],
  });
  const tracer = provider.getTracer("metafactor", version);

  return {
    start(name, { kind, parent, traceId, attributes }) {
      const parentContext = parent && parseTraceParent(parent);
      const context = parentContext
        ? trace.setSpanContext(ROOT_CONTEXT, parentContext)
        : ROOT_CONTEXT;
      nextTraceId = traceId;
      const span = tracer.startSpan(name, { kind: SpanKind[kind], attributes }, context);
      const ids = span.spanContext();
      return {
        traceparent: `00-${ids.traceId}-${ids.spanId}-01`,
        end(failure) {
          if (!span.isRecording()) return;
          if (failure) span.setStatus({ code: SpanStatusCode.ERROR, message: failure });
          span.end();
        },
      };
    },
    close: () =>
      Promise.race([provider.shutdown().catch(() => {}), setTimeout(SHUTDOWN_TIMEOUT_MS)]),
  };
}
