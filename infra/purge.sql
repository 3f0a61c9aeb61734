-- Removes the bytes of deleted rows from Postgres's files: see docs/deletion.md.
-- Run it with psql as a superuser, while no other client is connected. It is safe to repeat.
\set ON_ERROR_STOP on

DO $$ BEGIN
  IF EXISTS (SELECT FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()) THEN
    RAISE 'Another client is connected, and may keep deleted rows visible. Stop the gateways first.';
  END IF;
END $$;

-- A recycled WAL segment keeps its content.
ALTER SYSTEM SET wal_recycle = off;
SELECT pg_reload_conf();

-- Planner statistics hold sampled values, and ANALYZE keeps those of a table that is now empty.
DELETE FROM pg_statistic
WHERE starelid IN (SELECT oid FROM pg_class WHERE relnamespace = current_schema()::regnamespace);

-- The three excluded tables contain only gene names and weights, and no sample data.
SELECT format('VACUUM FULL %s', oid::regclass) FROM pg_class
WHERE relkind = 'r' AND relnamespace = current_schema()::regnamespace
  AND relname NOT IN ('loading', 'signature_vector', 'gene') \gexec
VACUUM FULL pg_statistic;
ANALYZE;

-- A checkpoint removes the WAL segments before the current one, so move past all that exist.
DO $$
DECLARE last_segment text := (SELECT max(name) FROM pg_ls_waldir() WHERE name ~ '^[0-9A-F]{24}$');
BEGIN
  LOOP
    -- Writes a commit record, because pg_switch_wal does not close an empty segment.
    PERFORM pg_current_xact_id();
    COMMIT;
    EXIT WHEN pg_walfile_name(pg_switch_wal()) >= last_segment COLLATE "C";
  END LOOP;
END $$;
CHECKPOINT;
