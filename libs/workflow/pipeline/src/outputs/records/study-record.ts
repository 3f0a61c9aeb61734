import type { StudyDefinition } from "@metafactor/analysis";
import { hashStudy, type StudyRecord } from "@metafactor/records";
import { type PreparedStudy, getStudyFiles } from "@metafactor/study";
import type { TaskContext } from "@metafactor/task";

/** A study's version depends on its files and how they are read, and not on its role in an analysis. */
function identifyStudy(
  study: StudyDefinition,
): Pick<StudyRecord, "name" | "definition" | "content"> {
  const { name, ...definition } = study;
  return { name, definition, content: { ...definition, ...getStudyFiles(study) } };
}

/** The VERSION of NAME@VERSION under which the study is stored. */
export function computeStudyVersion(study: StudyDefinition): string {
  return hashStudy(identifyStudy(study)).slice(0, 12);
}

export async function createStudyRecord(
  study: StudyDefinition,
  prepared: PreparedStudy,
  load: TaskContext["load"],
): Promise<StudyRecord> {
  const { expression, summary } = prepared.whole ?? prepared;
  return {
    ...identifyStudy(study),
    files: study.expression.map(({ ref }) => ref.blob),
    samples: (await load(expression)).columnIds,
    featureCount: summary.features,
    patientCount: summary.outcome?.known ?? 0,
    eventCount: summary.outcome?.events ?? 0,
    columns: await load(prepared.columns),
  };
}
