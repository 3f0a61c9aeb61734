// Compiles AssemblyScript into TypeScript modules, so that loading the WebAssembly needs no I/O.
// Run it with `node --liftoff-only`: optimising Binaryen's own WebAssembly takes longer than using it.
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import asc from "assemblyscript/asc";

/** Compiles `entry` into a module that imports its memory. `flags` are further options of `asc`. */
export async function compileAssembly(entry: string, flags: string[] = []): Promise<Buffer> {
  let binary = Buffer.alloc(0);
  const { error } = await asc.main(
    [
      entry,
      "--outFile",
      "module.wasm",
      "-O3",
      "--noAssert",
      "--runtime",
      "stub",
      "--use",
      "abort=",
      "--importMemory",
      "--noExportMemory",
      ...flags,
    ],
    {
      stderr: process.stderr,
      // TypeScript's tools reject a decorator on a function, so the source has it as a comment.
      readFile: (name) =>
        readFile(name, "utf8").then(
          (source) => source.replaceAll(/\/\/ (?=@inline|@external)/g, ""),
          () => null,
        ),
      writeFile(_name, contents) {
        binary = Buffer.from(contents);
      },
    },
  );
  if (error) throw error;
  return binary;
}

/** Writes a module at `path` that exports `binary` in Base64. */
export async function writeBinaryModule(path: string, binary: Buffer): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, `export const binary: string = "${binary.toString("base64")}";\n`);
}
