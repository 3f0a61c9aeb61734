// Runs THREADS workers in one process, since 200 processes would not fit on one machine. Each runs
// the real worker loop, with separate connections to NATS and the gateway.
import { openChannel } from "@metafactor/api";
import type { BlobStore } from "@metafactor/blobs";
import { createExecutor } from "@metafactor/bus";
import { deriveQueueName, startWorker } from "@metafactor/queue";
import * as config from "../../../libs/platform/service/src/config";
import { createCoordinatorClient } from "../../../libs/platform/service/src/coordinator";
import { connectToNats } from "../../../libs/platform/service/src/connect";
import { runService } from "../../../libs/platform/service/src/lifecycle";
import { echoTask } from "./tasks";

await runService("factor", "1", async ({ log }) => {
  const settings = config.readSettings(
    { GATEWAY: config.textSchema, THREADS: config.createCountSchema(1) },
    process.env,
  );
  const execute = createExecutor([echoTask], {} as BlobStore);
  const addWorker = async () => {
    const channel = await openChannel(config.readClientOptions(settings.GATEWAY, process.env));
    return startWorker({
      execute,
      log,
      coordinator: createCoordinatorClient(channel),
      slots: 1,
      silenceSeconds: 15,
      queue: await connectToNats(config.readNatsOptions(process.env), log),
      queueName: deriveQueueName("factor", "1", [echoTask]),
    });
  };
  const workers = [];
  while (workers.length < settings.THREADS) workers.push(await addWorker());
  return () => Promise.resolve();
});
