import type * as Grpc from "@grpc/grpc-js";
import type { TaskBus } from "@metafactor/bus";
import type { RunEvent } from "@metafactor/engine";
import type { TaskMessage, WorkerOptions } from "@metafactor/queue";
import { currentTrace, type Span, type Tracer } from "./tracer";

const getErrorCode = (error: unknown) =>
  String((Object(error) as { code?: string }).code ?? "internal");

const getTaskAttributes = ({ id, attempt, runId }: TaskMessage) => ({
  "metafactor.run.id": runId,
  "metafactor.task.id": id,
  "metafactor.task.attempt": attempt,
});

/** Creates a span for each run and task. The trace id is the run id, so it is the same on all gateways. */
export function traceRuns(tracer: Tracer) {
  const runs = new Map<string, Span>();
  return {
    onRun(runId: string, event: RunEvent, error: unknown): void {
      if (event === "started") {
        const attributes = { "metafactor.run.id": runId };
        const traceId = runId.replaceAll("-", "");
        runs.set(runId, tracer.start("run", { kind: "INTERNAL", traceId, attributes }));
      } else if (event !== "replayed") {
        runs.get(runId)?.end(event === "finished" ? undefined : getErrorCode(error));
        runs.delete(runId);
      }
    },
    traceBus: (bus: TaskBus): TaskBus => ({
      ...bus,
      dispatch(envelope, signal, runId) {
        const span = tracer.start(`task ${envelope.kind}`, {
          kind: "PRODUCER",
          parent: runs.get(runId)?.traceparent,
          attributes: { ...getTaskAttributes({ ...envelope, runId }), "messaging.system": "nats" },
        });
        const completion = currentTrace.run(span.traceparent, () =>
          bus.dispatch(envelope, signal, runId),
        );
        completion.then(
          ({ failure }) => span.end(failure?.code),
          () => span.end("cancelled"),
        );
        return completion;
      },
    }),
  };
}

/** Creates a span for each delivery of a task to a worker. */
export function traceDeliveries(tracer: Tracer, service: string): WorkerOptions["wrapDelivery"] {
  return async ({ notice, count, traceparent: parent }, handle) => {
    const span = tracer.start(`process ${service}`, {
      kind: "CONSUMER",
      parent,
      attributes: {
        ...getTaskAttributes(notice),
        "messaging.system": "nats",
        "metafactor.delivery": count,
      },
    });
    span.end(await currentTrace.run(span.traceparent, handle));
  };
}

/** These methods are polled every few seconds, so their spans would outnumber all others. */
const UNTRACED_METHODS = /^\/grpc\.|\/CheckTask$/;

/** Creates a span for each call that a gRPC server handles. */
export function traceCalls(tracer: Tracer, grpc: typeof Grpc): Grpc.ServerInterceptor {
  return ({ path }, call) => {
    if (UNTRACED_METHODS.test(path)) return new grpc.ServerInterceptingCall(call);
    let span: Span | undefined;
    return new grpc.ServerInterceptingCall(call, {
      start: (next) =>
        next({
          onReceiveMetadata(metadata, accept) {
            const parent = metadata.get("traceparent")[0]?.toString();
            const attributes = { "rpc.system": "grpc" };
            span = tracer.start(path.slice(1), { kind: "SERVER", parent, attributes });
            currentTrace.run(span.traceparent, () => accept(metadata));
          },
          onCancel: () => span?.end("CANCELLED"),
        }),
      sendStatus(status, next) {
        span?.end(status.code === grpc.status.OK ? undefined : grpc.status[status.code]);
        next(status);
      },
    });
  };
}
