import { chromium } from "playwright-core";
import { findExecutable } from "../../libs/platform/stack/src/process";

/** The headless shell comes first: it is Chromium without the browser UI, and uses far less CPU. */
const executablePath =
  process.env.CHROMIUM_PATH ||
  ["chromium-headless-shell", "chromium", "chromium-browser"]
    .map((name) => findExecutable(name))
    .find(Boolean);

/**
 * Whether Chromium is missing, for `describe.skipIf`. Prints how to install it, or throws if
 * CI=true.
 */
export function isBrowserMissing() {
  if (executablePath) return false;
  const message =
    "These tests need Chromium: run `sudo apt-get install chromium-headless-shell`, or set CHROMIUM_PATH.";
  if (process.env.CI === "true") throw new Error(message);
  // Vitest drops the console output of a file whose tests are all skipped.
  process.stderr.write(`${message}\n`);
  return true;
}

export const launchBrowser = () =>
  chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
