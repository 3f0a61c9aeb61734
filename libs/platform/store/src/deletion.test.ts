import { expect, onTestFinished, test } from "vitest";
import { startServers, waitUntil } from "../../../../tools/test/deployment";
import { isProgramMissing } from "../../../../tools/test/programs";
import { createPostgresStore } from "./postgres";

test.skipIf(isProgramMissing("postgres", "nats-server"))(
  "awaitRemovals waits for another gateway's remove callback",
  async () => {
    const servers = await startServers();
    const [deleting, running] = await Promise.all(
      [1, 2].map(() => createPostgresStore(servers.databaseUrl)),
    );
    onTestFinished(() => Promise.all([deleting.close(), running.close()]).finally(servers.stop));
    await deleting.migrate();

    const events = [];
    let waiting;
    await deleting.findUnusedBlobs(["a"], async (unused) => {
      waiting = running.awaitRemovals().then(() => events.push("may end"));
      await waitUntil(
        async () => (await servers.query("SELECT FROM pg_locks WHERE NOT granted")).length,
      );
      events.push(`removed ${unused}`);
    });
    await waiting;
    expect(events).toEqual(["removed a", "may end"]);
  },
);
