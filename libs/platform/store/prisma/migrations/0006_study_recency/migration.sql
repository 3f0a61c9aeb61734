-- AlterTable
ALTER TABLE "study_version" ADD COLUMN     "recency_rank" INTEGER NOT NULL DEFAULT 0;

-- CreateTable
CREATE TABLE "run_study" (
    "run_id" UUID NOT NULL,
    "study_id" INTEGER NOT NULL,
    "defined_at" TIMESTAMPTZ(3),

    CONSTRAINT "run_study_pkey" PRIMARY KEY ("run_id","study_id")
);

-- CreateTable
CREATE TABLE "stale_evidence" (
    "signature_id" INTEGER NOT NULL,

    CONSTRAINT "stale_evidence_pkey" PRIMARY KEY ("signature_id")
);

-- CreateIndex
CREATE INDEX "run_study_study_id_defined_at_idx" ON "run_study"("study_id", "defined_at");

-- AddForeignKey
ALTER TABLE "run_study" ADD CONSTRAINT "run_study_run_id_fkey" FOREIGN KEY ("run_id") REFERENCES "run"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "run_study" ADD CONSTRAINT "run_study_study_id_fkey" FOREIGN KEY ("study_id") REFERENCES "study_version"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- A run defined a version unless it is a projection, or its analysis file has `stored` and no key that
-- amends the study. The input's `source.lines` lists the file's keys. It is searched as text, since
-- the JSON operators refuse some strings.
INSERT INTO run_study (run_id, study_id, defined_at)
SELECT run.id, study_id,
  CASE WHEN workflow <> 'projection' AND study_keys <> ARRAY['stored'] THEN run.created_at END
FROM run JOIN record_set_study USING (record_set_blob) JOIN study_version s ON s.id = study_id,
  LATERAL (
    SELECT ARRAY(
      SELECT key FROM unnest(ARRAY['stored', 'select', 'rename', 'categorical', 'outcome', 'normal']) AS key
      WHERE strpos(input_json, to_json(to_json(ARRAY['studies', s.name, key])::text)::text || ':') > 0
    ) AS study_keys) AS analysis_file;

-- The other runs take the version's time of definition, which is no earlier than its creation.
UPDATE run_study SET defined_at = coalesce(
  (SELECT max(defined_at) FROM run_study defining
    WHERE defining.study_id = s.id AND defined_at <= run.created_at),
  s.created_at)
FROM run, study_version s
WHERE run.id = run_id AND s.id = study_id AND defined_at IS NULL;

UPDATE study_version SET recency_rank = ranked.recency_rank
FROM (
  SELECT id, row_number() OVER (
    PARTITION BY name
    ORDER BY (SELECT max(defined_at) FROM run_study WHERE study_id = s.id) DESC NULLS LAST, id DESC
  ) AS recency_rank
  FROM study_version s) AS ranked
WHERE study_version.id = ranked.id;

INSERT INTO stale_evidence
SELECT DISTINCT signature_id FROM validation JOIN study_version s ON s.id = study_id
GROUP BY signature_id, s.name HAVING count(DISTINCT study_id) > 1;

CREATE OR REPLACE VIEW "v_study" AS
SELECT name AS study, left(hash, 12) AS study_version, recency_rank = 1 AS latest,
  feature_count AS features, sample_count AS samples, patient_count AS patients,
  event_count AS events, created_at
FROM study_version;

CREATE OR REPLACE VIEW "v_signature" AS
SELECT left(hash, 12) AS signature_id, kind::text, name AS signature, nullif(label, '') AS label,
  ARRAY(
    SELECT s.name FROM source JOIN study_version s ON s.id = study_id
    WHERE signature_id = signature.id ORDER BY s.name COLLATE "C") AS source_studies,
  gene_count AS genes, pooled_studies, pooled_patients, pooled_events, pooled_log_hazard_ratio,
  pooled_standard_error, pooled_p_value, heterogeneity, replications,
  ARRAY(
    SELECT DISTINCT unnest(cautions) FROM finding WHERE signature_id = signature.id
    ORDER BY 1 DESC) AS cautions,
  ARRAY(
    SELECT left(s.hash, 12) FROM source JOIN study_version s ON s.id = study_id
    WHERE signature_id = signature.id ORDER BY s.name COLLATE "C") AS source_study_versions
FROM signature;
