import { fstatSync, writeFileSync } from "node:fs";
import { isDiskFull } from "@metafactor/errors";
import { reportFailure } from "./failure";

/** Sets exit status 1 if a full disk truncates standard output. Other write errors are ignored. */
export function handleOutputErrors(): void {
  const { stdout, stderr } = process;
  // A closed pipe, as after `head`, must not abort the command before it writes its results.
  stderr.on("error", () => {});
  stdout.on("error", (error) => {
    if (isDiskFull(error)) process.exitCode ||= reportFailure(error, false);
  });
  if (!fstatSync(stdout.fd).isFile()) return;
  // Node's file-backed stdout ignores short writes. `writeFileSync` retries the remainder, and
  // throws the error.
  stdout._write = (chunk: Buffer, _encoding, callback) => {
    try {
      writeFileSync(stdout.fd, chunk);
    } catch (error) {
      return callback(error as Error);
    }
    callback();
  };
}
