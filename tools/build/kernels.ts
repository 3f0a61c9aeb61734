import { compileAssembly, writeBinaryModule } from "./assembly.ts";

const root = "libs/numerics/kernels";
const binary = await compileAssembly(`${root}/assembly/index.ts`, [
  "--enable",
  "simd,threads",
  "--sharedMemory",
  "--initialMemory",
  "1",
  "--maximumMemory",
  "65536",
  "--debug",
]);
await writeBinaryModule(`${root}/src/generated/binary.ts`, binary);
