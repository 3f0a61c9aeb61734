// Test files share processes, so this undoes each file's changes to global state.
import { afterAll, vi } from "vitest";

afterAll(() => {
  vi.unstubAllEnvs();
  vi.useRealTimers();
});
