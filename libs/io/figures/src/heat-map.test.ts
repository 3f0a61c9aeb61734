import { decode } from "fast-png";
import { expect, it } from "vitest";
import { drawHeatMap } from "./heat-map";
import { testCanvas, getTextContents } from "./test/canvas";

it("encodes each value as a pixel, with the first gene at the top", () => {
  const rows = [
    [-5, 0, 1],
    [2, -1, 0],
  ];
  const figure = drawHeatMap(
    {
      rows,
      studies: [{ name: "one", good: 2, poor: 1 }],
      bands: [{ name: "up", count: 2 }],
      key: "SD",
      limit: 2,
    },
    testCanvas,
  );
  const [prefix, base64] = figure.querySelector("image").getAttribute("href").split(",");
  expect(prefix).toBe("data:image/png;base64");
  const { width, height, data, palette } = decode(Buffer.from(base64, "base64"));
  expect([width, height]).toEqual([3, 2]);
  expect([...data]).toEqual([0, 10, 15, 20, 5, 10]);
  expect(palette[0]).toEqual([0x00, 0x72, 0xb2]);
  expect(getTextContents(figure)).toEqual(expect.arrayContaining(["one", "up"]));
});
