import { gunzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { readExpressionFile } from "../read-formats";
import { createTestFile, captureProblems } from "../test/files";
import { SAMPLE_MATRIX } from "../test/samples";

// `SAMPLE_MATRIX`, with `obs.dose` = 0.5, 2. h5py 3.16 wrote both files, which h5wasm cannot. They are gzipped.
/** Every dataset, the ids included, has `compression="lzf"`. */
const LZF = `
H4sIAAAAAAACA+2bwWsTQRTG3+zsJktT2TQoxJxWUfBSTNoeRAuNmNgiakvbQy/SVtqioBasSCmIV72KV8GjBw8ePHrowYNnzx7y
N+RURIg7uzPZmTFptEYLyfeDMJmZl53N7uzyvv1mX87Vrp8YKY2QwPfJpTzptCTva2Zd9a/JksnyhSzfOaqdxX1F2T4mt2/HLS/W
6yK6ZaHGKbtJWSQwjMzVry6IckXWQ1l+ccw41b99dycun64/NubnpT8cl1Em+S1T9QtJ6SQNanguS7vOoxkrIsfCGfLjlipN5Wiq
JQO8qFX0OzzZYC7avvjC1A4/E/2cHuxtxVVxGXhRX1l2+/KK4A7f9dJd4HFXcuT6eh6Wbs/XxP746jzww+PV3eRrYN4nvst6qWBe
16/HzbhPsv7t4mDNZ3G/Yx3ud2d7/O5DYNbt+ebjVgEAAAAAMFAwISDYwUzVizK+g+ehGxI7VQ3dRpQI5t8GrLgvsnNdcedlDv6q
YCr2XorbOWdm8GC4FbeaT5cLZtzq/Ucbm7tEG9s7m7pyqx5xXPWEyFaIo3KLjLJ0MtI5atzTkVTOy3nKNA2k9iMTfZqFVFXOXpu/
ybSJrcfp/0cpK/ngiWaXbk3oSktrr+h1ezueFT+5uv5Ej1PtE7I9a7VXZHv7vASYmwAAAAAAAAAAQC9+dfSTJxuMmY5+6qwmDn63
5wypg0/SwS92cPCp7eCnjr1z43w6lPaY7d5/PR6Jo++0neNmDwta7eidK5hLOt0c/VKX+L1xs+5YxxcAAAAAg4cnDJ5mQTi4xENO
bsj3A+7E2WVnB3dZLvpc0zKOwxzczxXS8lQwbNgOrsosf1hraZVTqQTL364YVg6uvXa3Hw6u+xsKLl17/c8V3OhkOtQxKzjWvs4/
ljH3+6ngznSJn7YUMIeCAwAAAIZKwWWVgqNMmGvwgHt0dKuh3y8LqoRES1wfTqdDa/pw5VgSrG4rGt/UzLpDELQAAADAoJO87NRI
Xnai6k9bFX64rEQAAA==`;

const FLOAT16 = `
H4sIAAAAAAACA+1ZuU7DQBCdtWNsRUEJEkXCGTpKjoYCoSASSAEEEQo6DoWCBiRAiIqKAno+gYKCkk9AiIKSgoJP4BOQwPbO2LvL
EUKQODJPikYzO96x17Mv1tuTcnG6PdmVhACeBwnIgIpnxP2A7tP4KlqB9hjtuUVxEY5lMd6B85t5S4ulUpD9bIDqDCWkzQKjFVEu
TS4Edhn9PNobS8+j8e313dDur+1o/TnWYF0BjrxWkD8orSUDVN5Ga/q237FBZkc+jWMZSDqQTOO4A144bllyQg873BYHjsxIGXd0
8KPvoTpfKQr/qTx6D/bH+cQmR47OExfo37r6vu7p1vOK6Nd6/1lDT8BhoRQ8IFwH66lyZAZXrejpHFuPIy9z+pozWpsjqZ8eXT1v
ZXOrtuHTSG17d0Pda4Uv1qX/dHNPp3BGAS50+oxBdXNChFdkotqetufb/N+ZF/PAzFRlViiNreapz0Pci58KMFOdG1G5WIkPq745
j2Pkj66s7al5FB/BuGvEhzEevZc09yaDwWAwGAwGg8FgMBj18FqDlcqGELoGG2uvUnN9T2eINVcwNNenLjlD3riD41+1HlKDtSIN
9qzOoQjpgVd57iUVgV5DOpNt+FbYM2/rsg+oRa9ivJ4uO9sPSvcxWg2mLhudiRhnGqQ/kr5ZbrIu6bLmGcp36LKJT/ByfAbWLC+f
InMN/QFeFtE+H+/j3m+Wl13DbzN8p4nvg8bPZO8G4jv8vX0IY1B4Aa0PFbLYIQAA`;

const decodeFixture = (base64) => gunzipSync(Buffer.from(base64, "base64"));

it.each([
  ["LZF compression", LZF],
  ["float16 values", FLOAT16],
])("reads %s", async (_, base64) => {
  const [{ matrix, samples }] = await readExpressionFile(createTestFile(decodeFixture(base64)));
  expect(matrix).toEqual(SAMPLE_MATRIX);
  expect(samples.rows.flat()).toEqual(["GSM1", "0.5", "GSM2", "2"]);
});

it("names an unsupported compression filter", async () => {
  const bytes = decodeFixture(LZF);
  // The filter's id is 8 bytes before its name.
  bytes.writeUInt16LE(32015, bytes.indexOf("lzf") - 8);
  const [{ message, remedy }] = await captureProblems(readExpressionFile(createTestFile(bytes)));
  expect(message).toContain("unsupported HDF5 filter 32015");
  expect(remedy).toContain('compression="gzip"');
});
