import { createMatrixFromRows } from "@metafactor/matrix";
import { expect, it } from "vitest";
import { predictRisk } from "./predict-risk";

const projection = {
  scores: createMatrixFromRows(
    ["F1", "F2"],
    ["a", "b"],
    [
      [1, 3],
      [NaN, NaN],
    ],
  ),
  coverage: [
    { name: "F1", kind: "factor", coverage: 1, withheld: false },
    { name: "F2", kind: "factor", coverage: 0.2, withheld: true },
  ],
  riskInputs: createMatrixFromRows(["F1"], ["a", "b"], [[1, 3]]),
  moments: [
    {
      partial: [
        [1, 0],
        [0, 1],
      ],
      cross: [
        [1, 0],
        [0, 0.5],
      ],
      full: [
        [1, 0],
        [0, 1],
      ],
    },
  ],
};
const term = (name, coefficient) => ({ name, centre: 1, spread: 2, coefficient });

it("holds a withheld score at its mean, and says how much is lost", () => {
  const { risk, warnings } = predictRisk([term("F1", 3), term("F2", -1)], projection);
  expect([...risk]).toEqual([0, 3]);
  expect(warnings.join(" ")).toMatch(/F2 \(20%\).*25% of its weight/);
});

it.each([[[term("F2", 1)]], [[term("F1", 1), term("F2", -1.1)]], [[]]])(
  "gives no risk that would rest on under half of its weight",
  (terms) => {
    const { risk, warnings } = predictRisk(terms, projection);
    expect([...risk]).toEqual([NaN, NaN]);
    expect(warnings.at(-1)).toMatch(/No risk is given/);
  },
);

it("withholds a risk score that contrasts two well-covered but correlated factors", () => {
  // Each factor has r² 0.81 with its full score, and their difference has 0.1.
  const full = [
    [1, 0.9],
    [0.9, 1],
  ];
  const cross = [
    [0.81, 0.8],
    [0.8, 0.81],
  ];
  const scores = createMatrixFromRows(["F1", "F2"], ["a"], [[1], [2]]);
  const correlated = {
    scores,
    riskInputs: scores,
    coverage: ["F1", "F2"].map((name) => ({ name, coverage: 0.66, withheld: false })),
    moments: [{ partial: cross, cross, full }],
  };
  expect(predictRisk([term("F1", 1), term("F2", 1)], correlated)).toEqual({
    risk: Float64Array.of(0.5),
    warnings: [],
  });
  expect(predictRisk([term("F1", 1), term("F2", -1)], correlated)).toEqual({
    risk: Float64Array.of(NaN),
    warnings: [expect.stringMatching(/^No risk.*coverage.*0%/)],
  });
});
