// localStorage is scoped to this origin. A cookie would also be sent to every other port of the host.
const STORAGE_KEY = "metafactor-token";

export const getStoredToken = () => localStorage.getItem(STORAGE_KEY) ?? "";
export const storeToken = (token: string) => localStorage.setItem(STORAGE_KEY, token);
export const clearToken = () => localStorage.removeItem(STORAGE_KEY);

/** Returns the token in the URL fragment and removes it, to keep it out of bookmarks and screenshots. */
export function extractTokenFromUrl(): string | undefined {
  if (!location.hash.startsWith("#token=")) return undefined;
  const token = location.hash.slice("#token=".length);
  history.replaceState(null, "", location.pathname + location.search);
  return token;
}
