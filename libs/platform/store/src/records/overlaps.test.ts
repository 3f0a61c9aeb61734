import { expect, test } from "vitest";
import { createPgliteStore } from "../pglite";
import { createEmptyDatabase } from "../test/database";
import {
  createTestClient,
  createFactorRecord,
  createStudyRecord,
  createValidationRecord,
} from "../test/records";

const { finish, getOutcome } = createTestClient(await createPgliteStore(createEmptyDatabase()));

test.each([
  ["GSM65316", "gsm65316_KIT_82A83.CEL.gz", 1],
  ["TCGA-A1-A0SB-01A", "TCGA.A1.A0SB", 1],
  ["GSM6531", "GSM65317", 2],
  ["sample1", "sample1", 2],
])("%s and %s, in other files and runs, count as %i", async (firstId, secondId, studyCount) => {
  for (const [index, id] of [firstId, secondId].entries()) {
    const name = `${firstId} ${index}`;
    const list = createFactorRecord(
      firstId,
      { PGK1: 1 },
      { validations: [createValidationRecord(name, 0.5)] },
    );
    await finish(name, [createStudyRecord(name, { samples: [id] })], [list]);
  }
  expect((await getOutcome({ signature: firstId })).pooled).toMatchObject({ studyCount });
});
