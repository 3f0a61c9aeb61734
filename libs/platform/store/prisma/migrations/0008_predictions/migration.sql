CREATE TABLE "prediction" (
    "record_set_blob" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "method" TEXT NOT NULL,
    "resampling" TEXT NOT NULL,
    "study_id" INTEGER NOT NULL,
    "samples" TEXT[],
    "years" DOUBLE PRECISION[],
    "events" INTEGER[],
    "risks" DOUBLE PRECISION[],
    "probabilities" DOUBLE PRECISION[],
    "horizons" DOUBLE PRECISION[],
    "survivals" DOUBLE PRECISION[],

    CONSTRAINT "prediction_pkey" PRIMARY KEY ("record_set_blob","position")
);

CREATE TABLE "metric" (
    "record_set_blob" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "method" TEXT NOT NULL,
    "resampling" TEXT NOT NULL,
    "study_id" INTEGER,
    "subgroups" TEXT[],
    "horizons" DOUBLE PRECISION[],
    "metrics" TEXT[],
    "reference_methods" TEXT[],
    "estimates" DOUBLE PRECISION[],
    "standard_errors" DOUBLE PRECISION[],
    "lower_limits" DOUBLE PRECISION[],
    "upper_limits" DOUBLE PRECISION[],
    "p_values" DOUBLE PRECISION[],
    "heterogeneities" DOUBLE PRECISION[],
    "patient_counts" INTEGER[],
    "event_counts" INTEGER[],

    CONSTRAINT "metric_pkey" PRIMARY KEY ("record_set_blob","position")
);

CREATE INDEX "prediction_study_id_idx" ON "prediction"("study_id");

CREATE INDEX "metric_study_id_idx" ON "metric"("study_id");

ALTER TABLE "prediction" ADD CONSTRAINT "prediction_record_set_blob_fkey" FOREIGN KEY ("record_set_blob") REFERENCES "record_set"("blob") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "prediction" ADD CONSTRAINT "prediction_study_id_fkey" FOREIGN KEY ("study_id") REFERENCES "study_version"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

ALTER TABLE "metric" ADD CONSTRAINT "metric_record_set_blob_fkey" FOREIGN KEY ("record_set_blob") REFERENCES "record_set"("blob") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "metric" ADD CONSTRAINT "metric_study_id_fkey" FOREIGN KEY ("study_id") REFERENCES "study_version"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

CREATE VIEW "v_prediction" AS
SELECT run.id AS run_id, method, resampling, s.name AS study, left(s.hash, 12) AS study_version, element.*
FROM prediction p JOIN run USING (record_set_blob) JOIN study_version s ON s.id = study_id,
  unnest(p.samples, p.years, p.events, p.risks, p.probabilities)
  AS element (sample, years, event, risk, probability);

CREATE VIEW "v_survival" AS
SELECT run.id AS run_id, method, resampling, s.name AS study, left(s.hash, 12) AS study_version,
  sample, horizon_years, survival
FROM prediction p JOIN run USING (record_set_blob) JOIN study_version s ON s.id = study_id,
  unnest(p.horizons) WITH ORDINALITY AS horizon (horizon_years, ordinal),
  unnest(p.samples, p.survivals[(ordinal - 1) * cardinality(p.samples) + 1 : ordinal * cardinality(p.samples)])
  AS element (sample, survival);

CREATE VIEW "v_metric" AS
SELECT run.id AS run_id, method, resampling, coalesce(s.name, '(pooled)') AS study,
  left(s.hash, 12) AS study_version, element.*
FROM metric JOIN run USING (record_set_blob) LEFT JOIN study_version s ON s.id = study_id,
  unnest(subgroups, horizons, metrics, reference_methods, estimates, standard_errors, lower_limits,
    upper_limits, p_values, heterogeneities, patient_counts, event_counts)
  AS element (subgroup, horizon_years, metric, reference_method, value, standard_error, lower,
    upper, p_value, heterogeneity, patients, events);
