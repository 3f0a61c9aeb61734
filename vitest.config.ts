import { globSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { resolve } from "node:path";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type ProjectConfig, type TestSpecification } from "vitest/node";
import tsconfig from "./tsconfig.base.json" with { type: "json" };

const alias = Object.fromEntries(
  Object.entries(tsconfig.compilerOptions.paths).map(([name, [path]]) => [
    name,
    resolve(import.meta.dirname, path),
  ]),
);

const TEST_FILES = "{apps,infra,libs,tools}/**/*.test.ts";

/** The files that mock a module need their own module registry, and therefore their own process. */
const mockingFiles = globSync(TEST_FILES, { cwd: import.meta.dirname }).filter((path) =>
  /\bvi\.(mock|doMock)\(/.test(readFileSync(resolve(import.meta.dirname, path), "utf8")),
);

/** These run PGlite in the test's process. Optimising its WebAssembly costs more than it saves. */
const pgliteFiles = [
  "libs/platform/{store,engine}/**/*.test.ts",
  "tools/fixtures/**/*.test.ts",
  "apps/cli/src/commands/study-versions.test.ts",
];

/** The longest files. One that began last would leave the other cores idle. */
const longest = [
  "infra/test/image.test.ts",
  "commands/failures.test.ts",
  "commands/run.test.ts",
  "explorer.test.ts",
  "factor/src/fit.test.ts",
  "commands/delete.test.ts",
  "commands/study-versions.test.ts",
  "commands/stack.test.ts",
  "commands/query.test.ts",
  "e2e/package.test.ts",
];

class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const getRank = ({ moduleId }: TestSpecification) =>
      Number(!longest.some((name) => moduleId.endsWith(name)));
    return (await super.sort(files)).sort((a, b) => getRank(a) - getRank(b));
  }
}

/** The tests start hundreds of Node processes, which otherwise each compile the same modules. */
const env = { NODE_COMPILE_CACHE: resolve(import.meta.dirname, "node_modules/.cache/compile") };

/**
 * By default, V8 marks the whole heap after every 64 MB of new typed arrays, which is slow in a process
 * that holds the modules of many test files.
 */
const gcFlags = ["--external-memory-accounted-in-global-limit", "--initial-old-space-size=512"];

/** Not `extends`, by which a project would keep `maxWorkers` whatever the command line says. */
const project = (test: ProjectConfig) => ({
  resolve: { alias },
  test: {
    testTimeout: 240_000,
    hookTimeout: 240_000,
    env,
    execArgv: gcFlags,
    setupFiles: "tools/test/setup-file.ts",
    ...test,
  },
});

export default defineConfig({
  test: {
    projects: [
      project({ name: "isolated", include: mockingFiles }),
      project({
        name: "pglite",
        include: pgliteFiles,
        exclude: mockingFiles,
        isolate: false,
        execArgv: [...gcFlags, "--liftoff-only"],
      }),
      // A shared process loads and JIT-compiles each module once, which takes longer than most tests.
      project({
        name: "shared",
        include: [TEST_FILES],
        exclude: [...mockingFiles, ...pgliteFiles],
        isolate: false,
      }),
    ],
    sequence: { sequencer: LongestFirst },
    // Many tests spend part of their time waiting for a server.
    maxWorkers: availableParallelism() + 2,
  },
});
