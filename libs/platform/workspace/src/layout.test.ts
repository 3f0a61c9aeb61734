import { mkdtempDisposableSync, readFileSync, writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { prepareWorkspaceDirectory } from "./layout";

vi.mock("node:fs/promises", { spy: true });

/** Makes the next `writeFile` create an empty file and then fail, as it does on a full disk. */
function failNextWrite(code) {
  writeFile.mockImplementationOnce(async (path) => {
    writeFileSync(path, "");
    throw Object.assign(new Error(`${code}: write`), { code });
  });
}

test.each(["ENOSPC", "EDQUOT"])("a new workspace reports a full disk on %s", async (code) => {
  using directory = mkdtempDisposableSync(join(tmpdir(), "layout-test-"));
  failNextWrite(code);
  await expect(prepareWorkspaceDirectory(directory.path)).rejects.toMatchObject({
    code: "unavailable",
    message: expect.stringMatching(/disk is full.*Free disk space/),
  });
});

test("git ignores a workspace whose first creation failed on a full disk", async () => {
  using directory = mkdtempDisposableSync(join(tmpdir(), "layout-test-"));
  failNextWrite("ENOSPC");
  await expect(prepareWorkspaceDirectory(directory.path)).rejects.toThrow("ENOSPC");
  await prepareWorkspaceDirectory(directory.path);
  expect(readFileSync(join(directory.path, ".gitignore"), "utf8")).toBe("*\n");
});

test("a permission error is an input error", async () => {
  using directory = mkdtempDisposableSync(join(tmpdir(), "layout-test-"));
  failNextWrite("EACCES");
  await expect(prepareWorkspaceDirectory(directory.path)).rejects.toMatchObject({ code: "input" });
});
