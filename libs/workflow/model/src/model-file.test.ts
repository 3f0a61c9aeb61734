import { v1 } from "@metafactor/contracts";
import { describe, expect, it } from "vitest";
import { createTrainedModel } from "../../../methods/projection/src/test/cohort";
import { decodeModel, encodeModel } from "./model-file";

function createModel(dirichlet, joinBy = "symbol") {
  const projection = createTrainedModel(dirichlet);
  const probes = projection.genes.ids.map((id, gene) => ({
    feature: `${id}_at`,
    symbol: gene > 0 ? id : null,
  }));
  const risk = [{ name: "F2", centre: 0.01, spread: 0.9, coefficient: -1 / 3 }];
  return { method: "factor-model", joinBy, probes, projection, risk };
}
const decode = (bytes) => decodeModel({ name: "model.mfm", bytes });

describe("the model file", () => {
  const bytes = encodeModel(createModel(null));

  it.each([
    [null, "symbol"],
    [{ mass: 2.5, clusters: 9 }, "feature"],
  ])("round-trips every number exactly, with a deterministic encoding", (dirichlet, joinBy) => {
    const model = createModel(dirichlet, joinBy);
    const encoded = encodeModel(model);
    expect(decode(encoded)).toEqual(model);
    expect(encodeModel(decode(encoded))).toEqual(encoded);
  });

  it("is rejected when truncated at any length", () => {
    for (let length = 0; length < bytes.length; length++) {
      expect(() => decode(bytes.subarray(0, length))).toThrow(/model.mfm: The model is truncated/);
    }
  });

  it("is rejected when a bit is flipped", () => {
    const changed = Uint8Array.from(bytes);
    changed[bytes.length >> 1] ^= 1;
    expect(() => decode(changed)).toThrow(/corrupt/);
  });

  it("is rejected when its format version is newer", () => {
    const newer = v1.ModelFile.encode({ ...v1.ModelFile.decode(bytes), formatVersion: 3 }).finish();
    expect(() => decode(newer)).toThrow(/newer format 3.*Upgrade/);
  });

  it("is distinguished from other file types", () => {
    expect(() => decode(Buffer.from("feature\ta\tb\n"))).toThrow(/not a metafactor model/);
  });

  it("is rejected when its values are invalid", () => {
    const model = createModel(null);
    model.projection.factors.noiseVariance[3] = 0;
    expect(() => decode(encodeModel(model))).toThrow(/corrupt/);
    const other = createModel(null);
    other.projection.components.values[0] = NaN;
    expect(() => decode(encodeModel(other))).toThrow(/corrupt/);
  });
});
