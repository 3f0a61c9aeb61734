// Bundles the library's type declarations, since consumers cannot resolve the monorepo's aliases.
import { rollup } from "rollup";
import { dts } from "rollup-plugin-dts";

const bundle = await rollup({
  input: "apps/cli/src/index.ts",
  // No public type uses a protobuf message, and rollup-plugin-dts cannot resolve their `export import`.
  external: ["@metafactor/contracts"],
  treeshake: { moduleSideEffects: false },
  plugins: [dts({ tsconfig: "tsconfig.base.json" })],
});
await bundle.write({ file: "dist/index.d.ts" });
