// The command's entries and chunks are in one directory, so these URLs are valid from any chunk.
export const workerEntry = new URL("./worker.js", import.meta.url);
export const databaseEntry = new URL("./database.js", import.meta.url);
export const scorerEntry = new URL("./scorer.js", import.meta.url);
export const explorerDirectory = new URL("./web/", import.meta.url);
export const servicesDirectory = new URL("./services/", import.meta.url);
