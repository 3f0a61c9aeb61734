// Installs the package outside the checkout, and uses it as its manual says.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { extractCodeBlocks, repositoryRoot } from "./pages";

/** Runs programs in `directory` with `node` first on PATH, and without the checkout's packages. */
export function createConsumerProject(directory, node = process.execPath) {
  mkdirSync(directory, { recursive: true });
  const binDirectories = [
    dirname(node),
    join(directory, "node_modules/.bin"),
    join(directory, "global/bin"),
  ];
  const systemDirectories = process.env.PATH.split(delimiter).filter(
    (path) => !path.includes("node_modules"),
  );
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(NODE_PATH|npm_(package|lifecycle|config_(local_)?prefix).*)$/.test(name),
  );
  const env = {
    ...Object.fromEntries(inherited),
    PATH: [...binDirectories, ...systemDirectories].join(delimiter),
  };
  const options = { cwd: directory, env };
  const call = async (program, ...args) =>
    (await promisify(execFile)(program, args, options)).stdout;

  return {
    call,
    install(...args) {
      writeFileSync(join(directory, "package.json"), '{ "private": true, "type": "module" }');
      return call(
        "npm",
        "install",
        "--prefer-offline",
        "--no-audit",
        "--no-fund",
        "--loglevel=notice",
        ...args,
      );
    },

    /** Checks that `serve` returns the explorer, its assets, and the `report` of `run`. */
    async checkServing(run, report) {
      const args = ["serve", "--port", "0", "--json"];
      const server = spawn("metafactor", args, {
        ...options,
        stdio: ["ignore", "pipe", "inherit"],
      });
      const closed = once(server, "close");
      try {
        const [line] = await Promise.race([once(createInterface(server.stdout), "line"), closed]);
        const { url, token } = JSON.parse(line);
        const fetchText = async (path) => {
          const response = await fetch(url + path, {
            headers: { authorization: `Bearer ${token}` },
          });
          assert.equal(response.status, 200, path);
          return response.text();
        };
        const assets = (await fetchText("/")).match(/\/assets\/[^"]+/g);
        assert.ok(assets.some((path) => path.endsWith(".js")));
        for (const path of assets) await fetchText(path);
        const served = await fetchText(`/api/v1/runs/${run}/files/report.html`);
        assert.ok(served === readFileSync(join(directory, report), "utf8"));
      } finally {
        server.kill();
        await closed;
      }
    },

    /**
     * Checks that the manual's examples compile under strict settings, and that invalid calls do
     * not.
     */
    async checkTypes() {
      const invalidCalls = `import { factor } from "metafactor";
        // @ts-expect-error
        await factor("x.tsv", { restarts: "2" });
        // @ts-expect-error
        (await factor("x.tsv", {})).loadings.rows;`;
      const files = [...extractCodeBlocks("docs/library.md", "ts"), invalidCalls].map(
        (code, index) => {
          writeFileSync(join(directory, `example${index}.ts`), code);
          return `example${index}.ts`;
        },
      );
      const compilerOptions = {
        module: "NodeNext",
        target: "ES2022",
        types: [],
        noEmit: true,
        strict: true,
        skipLibCheck: false,
        exactOptionalPropertyTypes: true,
      };
      writeFileSync(join(directory, "tsconfig.json"), JSON.stringify({ compilerOptions, files }));
      await call("node", join(repositoryRoot, "node_modules/typescript-native/bin/tsc")).catch(
        ({ stdout }) => assert.fail(stdout),
      );
    },
  };
}

/** Packs the existing build. Some versions of npm would rebuild despite `--ignore-scripts`. */
export async function packTarball(directory) {
  const args = ["pack", repositoryRoot, "--json", "--ignore-scripts", "--script-shell", "true"];
  const [{ filename, files }] = JSON.parse(
    await createConsumerProject(directory).call("npm", ...args),
  );
  return { tarball: join(directory, filename), files: files.map(({ path }) => path) };
}
