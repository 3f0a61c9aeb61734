import type { AnyTask } from "@metafactor/task";
import { annotateStudyTask } from "./ingest/annotate-study";
import { computeControlsTask } from "./ingest/controls";
import { findComparatorGeneTask, ingestGeneListTask } from "./gene-lists/gene-lists";
import { ingestGeneSetsTask, matchGeneSetsTask } from "./gene-lists/gene-sets";
import { joinStudiesTask } from "./pooling/join-studies";
import { normalizeStudyTask } from "./ingest/normalize-study";
import { locateCellTask, parseStudyTask } from "./ingest/parse-study";
import { poolForFactorsTask } from "./pooling/pool-for-factors";
import { poolForMetaSignatureTask } from "./pooling/pool-for-meta-signature";
import { checkColumnsTask } from "./gene-lists/prepare-comparators";
import { resolveSamplesTask } from "./ingest/resolve-samples";
import { mergeScreensTask } from "./pooling/screen-cohorts";
import { selectGenesTask } from "./ingest/select-genes";

export const ingestTasks: AnyTask[] = [
  parseStudyTask,
  locateCellTask,
  resolveSamplesTask,
  annotateStudyTask,
  normalizeStudyTask,
  selectGenesTask,
  computeControlsTask,
  joinStudiesTask,
  poolForMetaSignatureTask,
  poolForFactorsTask,
  ingestGeneSetsTask,
  matchGeneSetsTask,
  ingestGeneListTask,
  findComparatorGeneTask,
  checkColumnsTask,
  mergeScreensTask,
];
