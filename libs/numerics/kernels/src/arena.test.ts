import { expect, it } from "vitest";
import { withArena } from "./arena";

it("keeps views valid while it grows", () => {
  withArena((arena) => {
    const early = arena.allocateFloat64(4).fill(7);
    arena.allocateFloat64(4_000_000).fill(1);
    expect([...early]).toEqual([7, 7, 7, 7]);
  });
});

it("reuses freed memory, zeroed", () => {
  const [first, second] = [1, 2].map(() =>
    withArena((arena) => {
      const values = arena.allocateFloat32(100);
      const allocation = {
        address: values.byteOffset,
        clean: values.every((value) => value === 0),
      };
      values.fill(1);
      return allocation;
    }),
  );
  expect(second).toEqual({ address: first.address, clean: true });
});

it("throws an input error for an allocation beyond the WebAssembly address space", () => {
  expect(() => withArena((arena) => arena.allocateBlock64(100_000, 6000))).toThrow(
    expect.objectContaining({ code: "input" }),
  );
});
