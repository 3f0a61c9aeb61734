import { fileURLToPath } from "node:url";
import type { Server } from "@grpc/grpc-js";
import { serveStatic } from "@hono/node-server/serve-static";
import { apiService, type GrpcHandlerAdapters } from "@metafactor/api";
import type { BlobStore } from "@metafactor/blobs";
import type { v1 } from "@metafactor/contracts";
import { type Context, Hono } from "hono";
import { compress } from "hono/compress";
import { requireLoopbackHost, requireSameOrigin, setSecurityHeaders } from "./browser-security";
import { handleRpcRequest, getToken } from "./rpc-handler";
import { sendFile, sendValue } from "./downloads";
import { toErrorResponse, HttpError } from "./errors";
import { collectMethods, type RpcMethod } from "./methods";
import { buildOpenApiDocument } from "./openapi";
import { createDisconnectSignal } from "./requests";

export interface HttpAppOptions {
  version: string;
  /** Registers the services on a gRPC server. */
  serve: (server: Server, handlers: GrpcHandlerAdapters) => void;
  /** Returns the authorization error if `token` may not call the gRPC method at `path`. */
  getAuthorizationError: (
    path: string,
    token?: string,
  ) => { code: string; details: string } | undefined;
  blobs: BlobStore;
  /** The directory of the explorer's static files. */
  explorer: URL;
  /** Whether to accept non-loopback Host headers. It is safe only if tokens are required. */
  anyHost: boolean;
  /** `route` contains no client-supplied text. */
  onError?: (error: unknown, route: string) => void;
  onRejected?: (route: string) => void;
}

const API_BASE_PATH = "/api/v1";
/** The OpenAPI document requires the same roles as this gRPC reflection method. */
const REFLECTION_PATH = "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo";

/** Creates the routes for the gRPC methods as JSON, result file downloads and the explorer. */
export function createApp(options: HttpAppOptions): Hono {
  const { version, getAuthorizationError, blobs, onError, onRejected } = options;
  const methods = collectMethods(options.serve);
  const app = new Hono();

  function authorize(context: Context, path: string): void {
    const denial = getAuthorizationError(path, getToken(context));
    if (!denial) return;
    onRejected?.(path);
    if (denial.code !== "UNAUTHENTICATED") throw new HttpError("forbidden", denial.details);
    context.header("WWW-Authenticate", "Bearer");
    throw new HttpError("unauthenticated", denial.details, "Send Authorization: Bearer TOKEN.");
  }

  function handleMethod(context: Context, method: RpcMethod): Promise<Response> {
    authorize(context, method.path);
    const allowed = method.reads ? ["GET", "POST"] : ["POST"];
    if (!allowed.includes(context.req.method)) {
      context.header("Allow", allowed.join(", "));
      throw new HttpError("wrong-method", `${method.rpc.name} takes ${allowed.join(" or ")}.`);
    }
    return handleRpcRequest(context, method, (error) => onError?.(error, method.path));
  }

  app.use(setSecurityHeaders);
  if (!options.anyHost) app.use(requireLoopbackHost);
  app.use("/api/*", requireSameOrigin, compress({ contentTypeFilter: /^application\/json/ }));

  for (const [name, method] of methods)
    app.all(`${API_BASE_PATH}/${name}`, (context) => handleMethod(context, method));
  app.get(`${API_BASE_PATH}/openapi.json`, (context) => {
    authorize(context, REFLECTION_PATH);
    return context.json(buildOpenApiDocument([...methods.values()], version, API_BASE_PATH));
  });
  app.get(`${API_BASE_PATH}/access`, (context) => {
    const isAllowed = ({ path }: { path: string }) =>
      !getAuthorizationError(path, getToken(context));
    return context.json({
      read: isAllowed(apiService.listRuns),
      write: isAllowed(apiService.submit),
    });
  });
  app.get(`${API_BASE_PATH}/runs/:run/files/:path{.+}`, async (context) => {
    const { run, path } = context.req.param();
    const getRun = methods.get("GetRun")!;
    authorize(context, getRun.path);
    const response = await getRun.handleCall({ run }, createDisconnectSignal(context));
    return sendFile(context, blobs, response as v1.GetRunResponse.$Properties, path);
  });
  app.get(`${API_BASE_PATH}/values/:hash`, (context) => {
    authorize(context, apiService.downloadBlob.path);
    return sendValue(context, blobs, context.req.param("hash"));
  });

  // Static files need no token: they contain no data, and the explorer must load to prompt for one.
  const root = fileURLToPath(options.explorer);
  const page = serveStatic({ root, path: "index.html" });
  app.get("/assets/*", serveStatic({ root, precompressed: true }));
  app.get("*", (context, next) =>
    /^\/(api|assets)(\/|$)/.test(context.req.path) ? next() : page(context, next),
  );

  app.notFound(() => {
    throw new HttpError(
      "not-found",
      "There is no route for this URL.",
      `${API_BASE_PATH}/openapi.json describes the API.`,
    );
  });
  app.onError((error, context) => {
    if (!(error instanceof HttpError) && !createDisconnectSignal(context).aborted) {
      onError?.(
        error,
        methods.get(context.req.path.slice(API_BASE_PATH.length + 1))?.path ?? "download",
      );
    }
    const { status, body } = toErrorResponse(error);
    return context.json(body, status);
  });
  return app;
}
