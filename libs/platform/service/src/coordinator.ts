import type { Server } from "@grpc/grpc-js";
import {
  type GrpcChannel,
  type GrpcHandlerAdapters,
  workerService as service,
} from "@metafactor/api";
import type { TaskCompletion, TaskEnvelope } from "@metafactor/bus";
import type { v1 } from "@metafactor/contracts";
import { createInputError } from "@metafactor/errors";
import type { TaskMessage, TaskCoordinator } from "@metafactor/queue";

/** The gRPC client of a gateway's task coordinator. */
export function createCoordinatorClient({ callUnary }: GrpcChannel): TaskCoordinator {
  return {
    async begin(task) {
      const { envelope } = await callUnary(service.beginTask, { task });
      if (!envelope) return undefined;
      // A protobuf message has its defaults on its prototype, which structured cloning drops.
      const { id, attempt, service: name, kind, version, inputJson } = envelope as TaskEnvelope;
      return { id, attempt, service: name, kind, version, inputJson };
    },
    isNeeded: async (task) => (await callUnary(service.checkTask, { task })).needed,
    requeue: async (task) => void (await callUnary(service.returnTask, { task })),
    complete: async (completion) => void (await callUnary(service.completeTask, { completion })),
  };
}

export function serveCoordinator(
  server: Server,
  { wrapUnary }: GrpcHandlerAdapters,
  coordinator: TaskCoordinator,
): void {
  const createTaskHandler = (handleTask: (task: TaskMessage) => Promise<object | void>) =>
    wrapUnary(({ task }: v1.BeginTaskRequest) => {
      if (!task) throw createInputError({ message: "The request has no `task` field." });
      return handleTask(task);
    });
  server.addService(service, {
    beginTask: createTaskHandler(async (task) => ({ envelope: await coordinator.begin(task) })),
    checkTask: createTaskHandler(async (task) => ({ needed: await coordinator.isNeeded(task) })),
    returnTask: createTaskHandler((task) => coordinator.requeue(task)),
    completeTask: wrapUnary(({ completion }: v1.CompleteTaskRequest) =>
      coordinator.complete(toCompletion(completion)),
    ),
  });
}

function toCompletion(message: v1.TaskCompletion | null): TaskCompletion {
  if (!message?.failure && !message?.outputJson) {
    throw createInputError({ message: "The completion has neither an output nor a failure." });
  }
  const { id, attempt, seconds, blobs, failure, outputJson } = message;
  return { id, attempt, seconds, blobs, ...(failure ? { failure } : { outputJson: outputJson! }) };
}
