// Middleware that blocks cross-site attacks through a user's browser.
import { isLoopback } from "@metafactor/api";
import type { MiddlewareHandler } from "hono";
import { HttpError } from "./errors";

/** Blocks DNS rebinding: such a request reaches loopback, but has the attacker's Host header. */
export const requireLoopbackHost: MiddlewareHandler = ({ req }, next) => {
  if (isLoopback(URL.parse(`http://${req.header("host") ?? ""}`)?.hostname ?? "")) return next();
  throw new HttpError("forbidden", "This server accepts only the hosts localhost and 127.0.0.1.");
};

/**
 * Checks `Sec-Fetch-Site` or `Origin`, which pages cannot forge. Non-browser clients send neither.
 */
export const requireSameOrigin: MiddlewareHandler = ({ req }, next) => {
  const [site, origin] = [req.header("sec-fetch-site"), req.header("origin")];
  const isSameOrigin = site
    ? site === "same-origin" || site === "none"
    : origin === undefined || URL.parse(origin)?.host === req.header("host");
  if (isSameOrigin) return next();
  throw new HttpError("forbidden", "Another website may not call this server.");
};

const DENY_ALL_POLICY = "default-src 'none'; frame-ancestors 'none'; form-action 'none'";
const EXPLORER_POLICY = `${DENY_ALL_POLICY}; script-src 'self'; connect-src 'self'; font-src 'self'; img-src 'self' data:`;

function getContentSecurityPolicy(path: string): string {
  if (path.startsWith("/api/")) return `${DENY_ALL_POLICY}; base-uri 'none'; sandbox`;
  // This page shows a stored report in a sandboxed iframe, which inherits the policy and needs
  // inline styles.
  if (/^\/runs\/[^/]+\/report$/.test(path)) {
    return `${EXPLORER_POLICY}; base-uri about:; style-src 'self' 'unsafe-inline'`;
  }
  return `${EXPLORER_POLICY}; base-uri 'none'; style-src 'self'`;
}

export const setSecurityHeaders: MiddlewareHandler = async (context, next) => {
  await next();
  const { headers, ok } = context.res;
  const { path } = context.req;
  const isHashedAsset = ok && path.startsWith("/assets/");
  headers.set("Cache-Control", isHashedAsset ? "public, max-age=31536000, immutable" : "no-store");
  headers.set("Content-Security-Policy", getContentSecurityPolicy(path));
  headers.set("Cross-Origin-Opener-Policy", "same-origin");
  headers.set("Cross-Origin-Resource-Policy", "same-origin");
  headers.set("Referrer-Policy", "no-referrer");
  headers.set("X-Content-Type-Options", "nosniff");
};
