import {
  analysisService,
  type Api,
  apiService,
  projectionService,
  queryService,
  serveApi,
} from "@metafactor/api";
import type { ThreadPool } from "@metafactor/bus";
import type { Logger } from "@metafactor/queue";
import { type AnalysisReader, serveAnalyses } from "./analyses";
import { listenWithHttp } from "./listen-with-http";
import { serveScoring } from "./scoring";

export interface LocalServerOptions {
  api: Api;
  version: string;
  explorer: URL;
  readAnalysis: AnalysisReader;
  scoring: Pick<ThreadPool, "call">;
  httpPort: number;
  grpcPort: number;
  /** A write token. If it is undefined, calls need no token. */
  token?: string;
  log: Logger;
}

/** Serves a gateway's client-facing services for `options.api`, on the loopback address. */
export function startLocalServer(options: LocalServerOptions) {
  const { api, version, explorer, readAnalysis, scoring, httpPort, grpcPort, token, log } = options;
  const tokens = { read: [], write: token ? [token] : [], worker: [] };
  return listenWithHttp(
    { host: "127.0.0.1", port: grpcPort, httpPort, tokens, loopbackNames: true },
    {
      version,
      explorer,
      blobs: api.blobs,
      services: [apiService, queryService, analysisService, projectionService],
      serve(server, handlers) {
        serveApi(server, handlers, api);
        serveAnalyses(server, handlers, api, readAnalysis);
        serveScoring(server, handlers, scoring);
      },
    },
    log,
  );
}
