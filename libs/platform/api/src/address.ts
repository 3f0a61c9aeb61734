import { isIPv4 } from "node:net";
import { createInputError } from "@metafactor/errors";

export interface ServerAddress {
  /** A gRPC target, such as `host:port` or `unix:/path`. */
  target: string;
  tls: boolean;
}

export const DEFAULT_GRPC_PORT = 7410;
export const DEFAULT_HTTP_PORT = 7412;

export function isLoopback(host: string): boolean {
  return ["localhost", "::1", "[::1]"].includes(host) || (isIPv4(host) && host.startsWith("127."));
}

/**
 * Parses a list such as `grpcs://a:7410,grpcs://b:7410`. An address with no scheme uses TLS unless
 * its host is loopback, so that by default no token crosses a network unencrypted.
 */
export function parseAddresses(list: string): ServerAddress[] {
  return list.split(",").map((text) => {
    const [, scheme, rest] = /^(?:(\w+):\/\/)?(.*)$/s.exec(text.trim())!;
    const url = URL.parse(`grpc://${rest}`);
    const isKnownScheme = scheme === undefined || /^(grpc|http)s?$/.test(scheme);
    if (!isKnownScheme || !url?.hostname || url.href.replace(/\/$/, "") !== `grpc://${url.host}`) {
      throw createInputError({
        // The message omits `text`, which may contain a password.
        message: "A server's address is not valid.",
        remedy: "Use grpcs://HOST:PORT, or grpc://HOST:PORT for a server without TLS.",
      });
    }
    const port = url.port || ({ http: 80, https: 443 }[scheme] ?? DEFAULT_GRPC_PORT);
    const tls = scheme ? scheme.endsWith("s") : !isLoopback(url.hostname);
    return { target: `${url.hostname}:${port}`, tls };
  });
}
