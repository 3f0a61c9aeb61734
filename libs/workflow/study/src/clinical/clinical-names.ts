// Classifies column and row names. A name must match as a whole, since OS9, AGER and TIMELESS are genes.

/** Lower-case words: `OS.time`, `osTime`, `OSTime` and `OS (time)` all give `os time`. */
function normalizeName(name: string): string {
  return name
    .replace(/:ch1$/, "")
    .replace(/^(demographic|diagnoses|follow_ups|cases)\./, "")
    .replace(/^X_/, "") // R's spelling of UCSC Xena's `_OS` and `_TIME_TO_EVENT`
    .replace(/(?<=[a-z])(?=[A-Z][a-z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{3})/g, " ")
    .toLowerCase()
    .replace(/[^a-z\d]+/g, " ")
    .trim()
    .replace(/follow up/g, "followup");
}

const createWordSet = (words: string) => new Set(words.trim().split(/\s+/));

/** Each of these words alone is an outcome's name. */
const OUTCOME_WORDS = createWordSet(`
  os dss dfs dfi pfs pfi rfs rfi dmfs drfs ddfs idfs bcss lrfs tdm ostime futime fustat survtime
  survival surv followup event events vital death dead died deceased alive
  relapse relapsed recurrence recurred progression censor censored censoring censorship cens cnsr
`);
/** Gene symbols or aliases when alone (EFS is a gene), and endpoints beside a qualifier. */
const AMBIGUOUS_ENDPOINTS = createWordSet("efs mfs css ttp ttr fu");
const TIME_AND_STATUS_WORDS = createWordSet(
  "time status days weeks months years day week month year yrs mos indicator outcome",
);
const QUALIFIERS = createWordSet(`
  t e to of in at is or last known overall disease specific free distant local metastasis
  contact interval length duration new tumor tumour first any bcr biochemical
`);
/** A horizon, as in `os_5y`. A bare number is not accepted: `OS-9` is a gene. */
const HORIZON = /^\d+(y|yrs?|years?)$/;

const COVARIATE_NAME = new RegExp(
  `^(${[
    "age( (at|in|years|yrs|group|category)\\b.*)?|(patient|diagnosis) age|(days|months|years|time) to .+",
    "((ajcc|figo|who|tnm|clinical|pathologic(al)?|histologic(al)?|neoplasm|tumou?r|[tnm]) )*(stage|grade)",
    "(ajcc )?(pathologic|clinical) [tnm]|(tumou?r )?(size|purity)( [cm]m)?",
    "sex|gender|race|ethnicity|bmi|smoking|smoker|histology|subtype|batch|cohort|tissue",
    "treatment|treated|(chemo|radio|hormone )?therapy|chemo|response|metastas[ie]s",
    "(lymph )?nodes?( positive)?|(\\w+ ){1,2}status",
    "(patient|sample|subject|case|donor)( ?(id|no|number))?",
  ].join("|")})$`,
);

/** Whether `name` is that of a follow-up time or an event status, such as `DFS.time` or `PFI`. */
export function isOutcomeName(name: string): boolean {
  const words = normalizeName(name).split(" ");
  const isTimeOrStatus = (word: string) => TIME_AND_STATUS_WORDS.has(word);
  // Alone, `year` is more often that of diagnosis, and MOS is a gene.
  if (words.every(isTimeOrStatus)) return !/^(day|week|month|year|mos)$/.test(words.join(" "));
  const isEndpoint = (word: string) =>
    OUTCOME_WORDS.has(word) ||
    ((AMBIGUOUS_ENDPOINTS.has(word) || ["contact", "metastasis"].includes(word)) &&
      words.some(isTimeOrStatus));
  return (
    words.some(isEndpoint) &&
    words.every(
      (word) =>
        [OUTCOME_WORDS, AMBIGUOUS_ENDPOINTS, TIME_AND_STATUS_WORDS, QUALIFIERS].some((set) =>
          set.has(word),
        ) || HORIZON.test(word),
    )
  );
}

/** Whether `name` is that of an outcome or of a common covariate, and therefore not of a gene. */
export function isClinicalName(name: string): boolean {
  return isOutcomeName(name) || COVARIATE_NAME.test(normalizeName(name));
}

/** Whether 1 may mean "no event" in a column of this name. False if the name states its coding. */
export function isCensoringName(name: string): boolean {
  if (/\b0\s*[=:]\s*(cens|alive)/i.test(name)) return false;
  return /(?<!un)censor|\b(cens|cnsr)\b|^(is )?(alive|living|survived|survivor)\b|\bfree$/.test(
    normalizeName(name),
  );
}

/** Whether `name`, of a column or a value, suggests a favourable event, such as `response` or `pCR`. */
export function isResponseName(name: string): boolean {
  const words = normalizeName(name);
  const isNegated = /\b(no|non|not)\b/.test(words);
  return !isNegated && /\b(respon[ds]\w*|remission|benefit|p?cr|pr|orr|dcb)\b/.test(words);
}

/** Whether `name` is that of a stage, a grade or a TNM category. */
export function isStagingName(name: string): boolean {
  return /stage|grade|\b(tnm|nhg)\b|(^|pathologic |clinical )[cp]?[tnm]$/.test(normalizeName(name));
}
