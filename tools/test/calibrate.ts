// Simulation-based calibration of every sampler. It takes minutes, so the test suite omits it.
import { createSmallFactorModel } from "../../libs/methods/factor/src/test/prior";
import { smallPoeModel } from "../../libs/methods/poe/src/test/prior";
import { createSmallRegression } from "../../libs/methods/regression/src/test/prior";
import { runCalibrationTest, findFailures } from "./joint-distribution";

const models = {
  "regression, Cauchy slab": createSmallRegression("cauchy"),
  "regression, normal slab": createSmallRegression("normal"),
  "factors, Gaussian": createSmallFactorModel(true),
  "factors, Dirichlet process": createSmallFactorModel(false),
  POE: smallPoeModel,
};
const options = { replicates: Number(process.argv[2] ?? 4000), warmup: 100, draws: 15, thin: 12 };

for (const [name, model] of Object.entries(models)) {
  const scores = runCalibrationTest(model, options);
  const absScores = Object.values(scores).map(Math.abs);
  console.log(
    `${name}: largest |z| of ${absScores.length} is ${Math.max(...absScores).toFixed(2)}`,
  );
  for (const [statistic, z] of findFailures(scores)) {
    console.log(`  FAILED ${statistic}: z = ${z.toFixed(2)}`);
    process.exitCode = 1;
  }
}
