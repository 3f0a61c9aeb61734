// Runs one workflow, and prints its progress and its result as lines of JSON.
import { openWorkspace } from "@metafactor/workspace";
import { testWorkflows } from "./workflows";

const [directory, workflow, input] = process.argv.slice(2);
const print = (event) => console.log(JSON.stringify(event));

const workspace = await openWorkspace({
  directory,
  version: "1",
  workflows: testWorkflows,
  threads: 2,
  workerEntry: new URL("worker.js", import.meta.url),
  databaseEntry: new URL("database.js", import.meta.url),
});
try {
  print(
    await workspace.runWorkflow(workflow, JSON.parse(input), {
      onProgress: (progress) => print({ progress }),
    }),
  );
} finally {
  await workspace.close();
}
