import { createHash } from "node:crypto";
import type { TokenRole } from "./grpc-service";

interface AuthorizationError {
  code: "UNAUTHENTICATED" | "PERMISSION_DENIED";
  details: string;
}

const hashToken = (token: string) => createHash("sha256").update(token).digest("hex");

/**
 * Returns a function that authorizes a token for a method path, and returns the error if denied.
 */
export function createAuthorizer(
  tokens: Record<TokenRole, string[]>,
  methods: { path: string; roles: TokenRole[] }[],
) {
  // Keyed by hash, so that lookup time reveals nothing about a token.
  const roles = new Map(
    Object.entries(tokens).flatMap(([role, list]) => list.map((token) => [hashToken(token), role])),
  );

  return (path: string, token = ""): AuthorizationError | undefined => {
    // Health checks send no token, and reveal only whether the service is up.
    if (roles.size === 0 || path.startsWith("/grpc.health.")) return undefined;
    const role = roles.get(hashToken(token)) as TokenRole | undefined;
    if (!role) {
      const details = token ? "The server does not know this token." : "The server needs a token.";
      return { code: "UNAUTHENTICATED", details };
    }
    const allowed = methods.find((method) => method.path === path)?.roles;
    if (allowed?.includes(role) ?? path.startsWith("/grpc.reflection.")) return undefined;
    const details = `A ${role} token does not allow ${path.split("/").at(-1)}.`;
    return { code: "PERMISSION_DENIED", details };
  };
}

/** Extracts the token from the value of an `authorization` header. */
export function parseBearerToken(authorization: unknown): string | undefined {
  return /^Bearer +(\S+)$/i.exec(String(authorization))?.[1];
}
