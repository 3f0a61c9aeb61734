CREATE TABLE "deleted_run" (
    "id" UUID NOT NULL,

    CONSTRAINT "deleted_run_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "pending_deletion" (
    "id" SERIAL NOT NULL,
    "blobs" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "unfinished_since" TIMESTAMPTZ(3),

    CONSTRAINT "pending_deletion_pkey" PRIMARY KEY ("id")
);

-- The files of a database that has had runs may still hold the rows of earlier deletions.
INSERT INTO "pending_deletion" ("blobs") SELECT '{}' WHERE pg_relation_size('run') > 0;
