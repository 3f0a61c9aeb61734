import { join } from "node:path";
import type { Matrix } from "@metafactor/matrix";
import type { PeerProgram } from "../benchmark";
import { timeRExpression } from "./r";

export const META_ARRAY_PEER: PeerProgram = { name: "poe.mcmc", variable: "BENCH_METAARRAY" };
/** The default `M` of `poe.mcmc`. Each draw takes five sweeps, after 200 burn-in sweeps. */
export const META_ARRAY_DRAWS = 2000;

/**
 * Times the R expression `timed` on the matrix `x`. `library` is src/metaArray.so in the package's
 * source directory. It is loaded directly, since installation requires a package that POE does not
 * use.
 */
export function runMetaArray(library: string, x: Matrix, timed: string) {
  const files = ["poe.mcmc", "poe.em", "fit.em", "find.init", "logit"].map((name) =>
    join(library, `../../R/${name}.R`),
  );
  const setup = [
    `dyn.load(${JSON.stringify(library)})`,
    ...files.map((file) => `source(${JSON.stringify(file)})`),
    // metaArray allocates entire matrices on the stack.
    'system(paste("prlimit --stack=unlimited --pid", Sys.getpid()))',
    // metaArray's C code writes one element past the end of `avgpos`.
    ".C <- function(..., avgpos) base::.C(..., avgpos = c(avgpos, 0))",
  ];
  return timeRExpression("Rscript", { inputs: { x }, setup: setup.join("\n"), timed });
}
