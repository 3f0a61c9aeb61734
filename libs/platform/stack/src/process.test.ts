import { randomInt } from "node:crypto";
import { expect, test, vi } from "vitest";
import { reserveFreePorts, getPortBindError } from "./process";

vi.mock("node:crypto", { spy: true });

test("a port is returned only once, even while nothing listens on it", async () => {
  const ports = await reserveFreePorts(3);
  randomInt.mockReturnValue(ports[0] - 11_000);
  ports.push(...(await reserveFreePorts(3)));
  expect(new Set(ports).size).toBe(6);
  for (const port of ports) expect(await getPortBindError(port)).toBeUndefined();
});
