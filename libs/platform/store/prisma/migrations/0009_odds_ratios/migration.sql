-- AlterTable
ALTER TABLE "signature" ADD COLUMN     "pooled_log_odds_ratio" DOUBLE PRECISION;

-- AlterTable
ALTER TABLE "validation" ADD COLUMN     "log_odds_ratio" DOUBLE PRECISION,
ADD COLUMN     "outcome_type" TEXT;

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
    WHERE signature_id = signature.id ORDER BY s.name COLLATE "C") AS source_study_versions,
  pooled_log_odds_ratio
FROM signature;

CREATE OR REPLACE VIEW "v_outcome" AS
SELECT left(signature.hash, 12) AS signature_id, s.name AS study, left(s.hash, 12) AS study_version,
  standing, held_out, v.sample_count AS patients, v.event_count AS events, coverage,
  log_hazard_ratio, standard_error, p_value, concordance, outcome_type, log_odds_ratio
FROM validation v JOIN signature ON signature.id = signature_id
  JOIN study_version s ON s.id = study_id
WHERE standing <> 'repeat';
