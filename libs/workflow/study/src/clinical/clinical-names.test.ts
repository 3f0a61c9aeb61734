import { expect, it } from "vitest";
import { isCensoringName, isClinicalName, isOutcomeName } from "./clinical-names";

const OUTCOMES =
  "OS OS.time DFS.time PFI PFI.time OS_MONTHS DFS_STATUS t.dmfs t.tdm X_OS X_TIME_TO_EVENT EFSTime daysToDeath e.rfs futime fustat EFS.time os_5y survivalTime vital_status days_to_last_follow_up demographic.days_to_death time status";
const COVARIATES =
  "age AGE age_at_diagnosis sex Gender grade ajcc_pathologic_tumor_stage er_status PATIENT_ID days_to_birth";
const GENES =
  "OS9 OS-9 OSM OSR1 TIMELESS DFFA AGER age-1 EFS MOS TTR DSS1 PFN1 BMI1 STAG2 STAT3 DAD1 DEDD CENPA T Os01g0100100 HALLMARK_APOPTOSIS GO_CELL_DEATH 1007_s_at";

it("distinguishes outcomes from covariates, and both from genes with similar names", () => {
  const [outcomes, covariates, genes] = [OUTCOMES, COVARIATES, GENES].map((s) => s.split(" "));
  const all = [...outcomes, ...covariates, ...genes];
  expect(all.filter(isOutcomeName)).toEqual(outcomes);
  expect(all.filter(isClinicalName)).toEqual([...outcomes, ...covariates]);
});

it("recognises the names under which 1 may mean censored", () => {
  const ambiguous = [
    "censorship",
    "Censored",
    "OS.censor",
    "CNSR",
    "alive",
    "relapse_free",
    "EFSCensor",
    "oscensor",
  ];
  const clear = ["event", "uncensored", "census", "status (0=censored, 1=dead)", "dead_or_alive"];
  expect([...ambiguous, ...clear].filter(isCensoringName)).toEqual(ambiguous);
});
