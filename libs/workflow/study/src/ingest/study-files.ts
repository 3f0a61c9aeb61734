// Task inputs identify a study's files by content hash and role, not by file name.
import type { InputFile, StudyDefinition } from "@metafactor/analysis";
import { deriveSampleId, splitPathFragment, type DataFile } from "@metafactor/formats";
import type { Ref, TaskContext } from "@metafactor/task";

export interface FileInput {
  ref: Ref<Uint8Array>;
  part?: string;
  label?: string;
}

const ROLES = ["expression", "features", "samples", "cdf"] as const;
export type FileRole = (typeof ROLES)[number];
export type StudyFiles = Record<FileRole, FileInput[]>;

export const GENE_SETS_ROLE = "gene sets";
export const formatFileRole = (role: FileRole, index = 0) => `${role} ${index + 1}`;

/** `label` is set only if there are several expression files, where a file name may be a sample id. */
export function getStudyFiles(study: StudyDefinition): StudyFiles {
  const getInputs = (role: FileRole) =>
    study[role].map(({ name, ref }) => ({
      ref,
      part: splitPathFragment(name).part,
      label:
        role === "expression" && study.expression.length > 1 ? deriveSampleId(name) : undefined,
    }));
  return {
    expression: getInputs("expression"),
    features: getInputs("features"),
    samples: getInputs("samples"),
    cdf: getInputs("cdf"),
  };
}

export function indexFilesByRole(study?: StudyDefinition): Map<string, InputFile> {
  return new Map(
    ROLES.flatMap((role) =>
      (study?.[role] ?? []).map((file, index) => [formatFileRole(role, index), file]),
    ),
  );
}

/** Loads each file lazily, so that hundreds of CEL files are never in memory together. */
export function openFiles<Key extends FileRole>(
  files: NoInfer<Pick<StudyFiles, Key>>,
  role: Key,
  load: TaskContext["load"],
): DataFile[] {
  return files[role].map(({ ref, part, label }, index) => {
    let cached: WeakRef<Uint8Array> | undefined;
    async function* open() {
      const bytes = cached?.deref() ?? (await load(ref));
      cached = new WeakRef(bytes);
      yield bytes;
    }
    return { name: formatFileRole(role, index), part, label, open };
  });
}
