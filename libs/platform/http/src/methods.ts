import type { Server } from "@grpc/grpc-js";
import type { GrpcHandlerAdapters, TokenRole } from "@metafactor/api";
import type protobuf from "protobufjs";
import { loadContract } from "./contract";

interface Definition {
  path: string;
  roles: TokenRole[];
  requestDeserialize: (bytes: Buffer) => unknown;
}

/** A gRPC method definition with its reflection types and implementation. */
export interface RpcMethod extends Definition {
  rpc: protobuf.Method;
  request: protobuf.Type;
  response: protobuf.Type;
  /** Whether the method also accepts GET. */
  reads: boolean;
  /** The implementation, with the parameters of the function passed to `GrpcHandlerAdapters`. */
  handleCall: (request: unknown, second?: AbortSignal | string) => unknown;
}

/**
 * Collects, by name, the methods that `serve` registers on a gRPC server, except worker-only
 * methods.
 */
export function collectMethods(serve: (server: Server, handlers: GrpcHandlerAdapters) => void) {
  const contract = loadContract();
  const methods = new Map<string, RpcMethod>();

  function addService(
    service: Record<string, Definition>,
    implementations: Record<string, RpcMethod["handleCall"]>,
  ) {
    for (const [key, definition] of Object.entries(service)) {
      if (!definition.roles.includes("write")) continue;
      const [, serviceName, name] = definition.path.split("/");
      if (methods.has(name)) throw new Error(`Two services have a method ${name}.`);
      const rpc = contract.lookupService(serviceName).methods[name];
      methods.set(name, {
        ...definition,
        rpc,
        request: rpc.resolvedRequestType!,
        response: rpc.resolvedResponseType!,
        reads: definition.roles.includes("read") && !rpc.requestStream,
        handleCall: implementations[key],
      });
    }
  }

  // Identity adapters return each implementation unwrapped, which only this stub server accepts.
  const identity = (answer: unknown) => answer;
  serve(
    { addService } as unknown as Server,
    {
      wrapUnary: identity,
      wrapClientStream: identity,
      wrapServerStream: identity,
    } as GrpcHandlerAdapters,
  );
  return methods;
}
