import { spawnSync } from "node:child_process";
import { chmodSync, existsSync, openSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { reserveFreePorts } from "@metafactor/stack";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { isProgramMissing } from "../../../../tools/test/programs";
import { distDirectory, createSandbox } from "../test/command";

const { path, start, attempt } = createSandbox();

// Every write to /dev/full fails with ENOSPC.
describe.skipIf(!existsSync("/dev/full"))("on a full disk", () => {
  it("a command whose standard output is truncated fails", () => {
    const { status, stderr } = spawnSync(
      process.execPath,
      [join(distDirectory, "metafactor.js"), "--help"],
      { stdio: ["ignore", openSync("/dev/full", "w"), "pipe"], encoding: "utf8" },
    );
    expect([status, stderr]).toEqual([
      1,
      expect.stringMatching(/^error: A file could not be written \(ENOSPC.*Free disk space.*\n$/),
    ]);
  });

  it.skipIf(isProgramMissing("prlimit"))(
    "a command fails if only part of its one write fits",
    () => {
      const { status, stderr } = spawnSync(
        "prlimit",
        ["--fsize=2", process.execPath, join(distDirectory, "metafactor.js"), "--version"],
        { stdio: ["ignore", openSync(path("version.txt"), "w"), "pipe"], encoding: "utf8" },
      );
      expect([status, stderr]).toEqual([1, expect.stringContaining("could not be written (EFBIG")]);
    },
  );

  it.skipIf(isProgramMissing("postgres", "nats-server"))(
    "`stack` stops its children with one error, when running and when starting",
    async () => {
      chmodSync(path(), 0o711);
      const [port] = await reserveFreePorts(1);
      const command = `stack --folder stack --port ${port} --threads 1`;
      const stack = start(command);
      onTestFinished(() => (stack.child.kill(), stack.ended));
      await Promise.race([
        stack.says("is ready"),
        stack.ended.then(({ stderr }) => expect.fail(stderr)),
      ]);
      const readPid = (file, pattern) => Number(pattern.exec(readFileSync(path(file), "utf8"))[1]);
      const pids = [
        readPid("stack/postgres/data/postmaster.pid", /^(\d+)/),
        readPid("stack/logs/nats.log", /^\[(\d+)\]/),
        ...["gateway", "factor"].map((name) => readPid(`stack/logs/${name}.log`, /"pid":(\d+)/)),
      ];
      const password = readFileSync(path("stack/secrets/postgres"), "utf8");

      rmSync(path("stack/logs/gateway.log"));
      symlinkSync("/dev/full", path("stack/logs/gateway.log"));
      // The gateway logs a call with an unknown token.
      vi.stubEnv("METAFACTOR_TOKEN", "an-unknown-token-for-the-test");
      const client = start(`status --server localhost:${port}`);
      vi.unstubAllEnvs();
      const expected = {
        status: 1,
        stderr: expect.stringMatching(/^error: .*cannot write here \(ENOSPC.*is kept/m),
      };
      const result = await stack.ended;
      client.child.kill();
      expect(result).toMatchObject(expected);
      expect(result.stderr).not.toMatch(/^ +at /m);
      for (const pid of pids) expect(() => process.kill(pid, 0)).toThrow("ESRCH");

      expect(await attempt(command)).toMatchObject(expected);
      // Postgres removes this file when it shuts down cleanly.
      expect(existsSync(path("stack/postgres/data/postmaster.pid"))).toBe(false);
      expect(readFileSync(path("stack/secrets/postgres"), "utf8")).toBe(password);
    },
  );
});
