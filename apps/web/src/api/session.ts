import { createContext } from "preact";
import { useEffect } from "preact/hooks";
import { fetchAccess, TOKEN_REJECTED_EVENT } from "./client";
import { getStoredToken, storeToken, extractTokenFromUrl } from "./token";
import type { AccessPermissions } from "./types";
import { clearResponseCache, type LoadState, useLoad } from "./use-load";

export const SessionContext = createContext<AccessPermissions & { refresh: () => void }>({
  read: false,
  write: false,
  refresh() {},
});

/** Stores `token` only if the server accepts it, so that an invalid link cannot overwrite a valid token. */
export async function verifyAndStoreToken(token: string): Promise<boolean> {
  const isAccepted = /^[\w.~+/=-]+$/.test(token) && (await fetchAccess(token)).read;
  if (isAccepted) storeToken(token);
  return isAccepted;
}

async function findAccess(): Promise<AccessPermissions> {
  const linkedToken = extractTokenFromUrl();
  if (linkedToken) await verifyAndStoreToken(linkedToken);
  const access = await fetchAccess(getStoredToken());
  if (!access.read) clearResponseCache();
  return access;
}

/** Loads the browser's permissions, and reloads them when the token changes or is rejected. */
export function useAccess(): LoadState<AccessPermissions> {
  const access = useLoad("access", findAccess);
  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    const onLink = () => location.hash.startsWith("#token=") && access.reload();
    addEventListener("hashchange", onLink, { signal });
    for (const name of [TOKEN_REJECTED_EVENT, "storage"])
      addEventListener(name, access.reload, { signal });
    return () => controller.abort();
  }, []);
  return access;
}
