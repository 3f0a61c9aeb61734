import { compileAssembly, writeBinaryModule } from "./assembly.ts";

const root = "libs/io/formats";
const HEADER_BYTES = 8;

/** Emscripten loads a library only if this custom section comes first. It requests no memory or table. */
const DYLINK_SECTION = Buffer.from([0, 15, 8, ...Buffer.from("dylink.0"), 1, 4, 0, 0, 0, 0]);

const binary = await compileAssembly(`${root}/assembly/lzf-filter.ts`);
await writeBinaryModule(
  `${root}/src/generated/lzf-plugin.ts`,
  Buffer.concat([binary.subarray(0, HEADER_BYTES), DYLINK_SECTION, binary.subarray(HEADER_BYTES)]),
);
