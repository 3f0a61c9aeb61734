import { createHash } from "node:crypto";
import type { Analysis, InputFile } from "@metafactor/analysis";
import type { Provenance } from "@metafactor/report";
import { defineTask, type Ref, type TaskRunner } from "@metafactor/task";
import { computeStudyVersion } from "./records/study-record";

/** The file's SHA-256 as `sha256sum` prints it. The blob hash differs, since it also covers the framing. */
export const hashFileTask = defineTask({
  kind: "pipeline.hash",
  service: "ingest",
  run: async (file: Ref<Uint8Array>, { load }) =>
    createHash("sha256")
      .update(await load(file))
      .digest("hex"),
});

export async function collectProvenance(
  run: TaskRunner,
  analysis: Analysis,
  version: string,
): Promise<Provenance> {
  const { seed, joinBy, signatures, factors, survival, validation, metaSignature } = analysis;
  const files = new Map<string, InputFile>();
  const getName = (file: InputFile) => {
    files.set(JSON.stringify(file), file);
    return file.name;
  };
  const studies = analysis.studies.map((study) => ({
    ...study,
    expression: study.expression.map(getName),
    features: study.features.map(getName),
    cdf: study.cdf.map(getName),
    samples: study.samples.map(getName),
  }));
  const geneSets = analysis.geneSets.map(getName);
  const geneLists = analysis.geneLists.map((list) => ({ ...list, file: getName(list.file) }));
  const inputs = [...files.values()].map(async ({ name, ref }) => ({
    file: name,
    sha256: await run(hashFileTask, ref, "ingest"),
  }));
  return {
    version,
    seed,
    settings: {
      joinBy,
      studies,
      signatures,
      factors,
      survival,
      validation: { ...validation, ...analysis.appraisal },
      geneLists,
      metaSignature,
      geneSets,
    },
    studies: analysis.studies.map((study) => ({
      name: study.name,
      version: computeStudyVersion(study),
    })),
    inputs: await Promise.all(inputs),
  };
}
