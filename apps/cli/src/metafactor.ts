#!/usr/bin/env node
import { releaseVersion } from "@metafactor/release";
import { Command } from "commander";
import { reportFailure } from "./terminal/failure";
import { handleOutputErrors } from "./terminal/standard-output";

interface CommandEntry {
  summary: string;
  load: () => Promise<{ configureCommand: (command: Command) => void }>;
}

const commands: Record<string, CommandEntry> = {
  run: {
    summary: "Run a whole analysis, reusing finished tasks",
    load: () => import("./commands/run"),
  },
  check: {
    summary: "Read an analysis's inputs and report all problems, without fitting",
    load: () => import("./commands/check"),
  },
  init: {
    summary: "Draft an analysis file from data files or GEO accessions",
    load: () => import("./commands/init"),
  },
  simulate: {
    summary: "Write studies with a known truth, and their analysis file",
    load: () => import("./commands/simulate"),
  },
  project: {
    summary: "Score new samples with a saved model",
    load: () => import("./commands/project"),
  },
  "project-stored": {
    summary: "Test a run's models in every stored study, and store the results",
    load: () => import("./commands/project-stored"),
  },
  query: {
    summary: "Query stored results across studies",
    load: () => import("./commands/query"),
  },
  normalize: {
    summary: "Read expression files of any format, and write one table, optionally normalised",
    load: () => import("./commands/normalize"),
  },
  regress: {
    summary: "Fit a sparse regression to an experiment",
    load: () => import("./commands/regress"),
  },
  factor: {
    summary: "Fit a sparse factor model, or search for one around anchors",
    load: () => import("./commands/factor"),
  },
  survival: {
    summary: "Search and average Weibull survival models",
    load: () => import("./commands/survival"),
  },
  poe: {
    summary: "Transform expression to the signed probability of expression",
    load: () => import("./commands/poe"),
  },
  serve: {
    summary: "Serve the web explorer and the API, on this machine",
    load: () => import("./commands/serve"),
  },
  status: {
    summary: "List the latest runs, or show one",
    load: () => import("./commands/status"),
  },
  cancel: {
    summary: "Stop a run, keeping its finished tasks",
    load: () => import("./commands/cancel"),
  },
  delete: {
    summary: "Delete runs and the data that no other run references",
    load: () => import("./commands/delete"),
  },
  stack: {
    summary: "Start every service, with Postgres and NATS, on this machine",
    load: () => import("./commands/stack"),
  },
  service: {
    summary: "Run one service of a deployment",
    load: () => import("./commands/service"),
  },
};

const program = new Command("metafactor")
  .description("Prognostic gene-expression signatures that hold up across cancer studies")
  .version(releaseVersion)
  .exitOverride()
  .showHelpAfterError("Add --help to see the options and an example.")
  .addHelpText(
    "after",
    "\nExample:\n  metafactor simulate --out demo\n  metafactor run demo/analysis.yaml --out results",
  );

handleOutputErrors();

try {
  // Load only the requested command's module, to reduce start-up time.
  const [first, second] = process.argv.slice(2);
  for (const [name, { summary, load }] of Object.entries(commands)) {
    const command = program.command(name).description(summary);
    if (name === (first === "help" ? second : first)) (await load()).configureCommand(command);
  }
  await program.parseAsync();
} catch (error) {
  process.exitCode = reportFailure(error, process.argv.includes("--json"));
}
