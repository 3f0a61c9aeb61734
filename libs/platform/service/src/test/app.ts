import { pathToFileURL } from "node:url";
import { bundleApp } from "../../../../../tools/test/bundle-app";

/** Bundles a gateway and a worker for a few small workflows, and returns their directory. */
export function buildServices() {
  const root = bundleApp(import.meta.dirname, ["gateway", "factor"]);
  return pathToFileURL(`${root}/`);
}
