import { evaluateRisk } from "@metafactor/evaluation";
import { MetricIndex, POOLED_STUDY } from "@metafactor/learning";
import { parseHTML } from "linkedom";
import { beforeAll, describe, expect, it } from "vitest";
import { getFactorGenes } from "./genes";
import { renderReport } from "./render-report";
import { toMarkup, replaceUserNames } from "./test/replace-names";
import { simulateReportData } from "./test/simulated";

let simulated;
beforeAll(async () => {
  simulated = await simulateReportData();
});

/** Renders the report after applying `change` to a copy of the simulated data. */
function renderSimulated(change = (data) => data) {
  const data = structuredClone(simulated);
  change(data);
  const html = renderReport(data);
  expect(html).not.toMatch(/NaN|undefined|Infinity|\bnull\b|\[object/);
  const { document } = parseHTML(html);
  const queryAll = (selector) => [...document.querySelectorAll(selector)];
  return {
    html,
    queryAll,
    sections: queryAll("section").map(({ id }) => id),
    findings: document.querySelector("#findings").textContent,
    getText: (selector) =>
      queryAll(selector)
        .map((element) => element.textContent)
        .join("\n"),
  };
}

it("starts with the findings, and numbers its figures in order", () => {
  const { sections, queryAll, getText } = renderSimulated();
  expect(sections.join(" ")).toBe(
    "findings studies signatures factors survival validation convergence methods provenance",
  );
  const numbers = queryAll("figcaption").map(({ textContent }) => Number(/\d+/.exec(textContent)));
  expect(numbers).toEqual(Array.from({ length: numbers.length }, (_, index) => index + 1));
  expect(getText("#provenance")).toMatch(/seed 1.*0{64}.*maxSweeps: 200/s);
});

it("has a counterpart to each of the ten figures of Merl et al.", () => {
  const cited = renderSimulated()
    .getText("figcaption")
    .match(/(?<=Merl et al., figure\s)\d+/g);
  expect(cited.map(Number).sort((a, b) => a - b)).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
});

it("links each finding to a figure or table of that number", () => {
  const { queryAll, getText } = renderSimulated();
  const links = queryAll("#findings a");
  expect(links.length).toBeGreaterThan(4);
  for (const link of links) {
    expect(getText(link.getAttribute("href"))).toContain(
      `${link.textContent.replace(/\s/, " ")}. `,
    );
  }
});

describe("the methods", () => {
  it("are written from the run's settings", () => {
    expect(renderSimulated().getText("#methods")).toMatch(
      /Dirichlet process.*of 2 independent searches.*200 iterations/,
    );
    const text = renderSimulated(({ provenance: { settings }, factors }) => {
      Object.assign(settings.factors.settings, { gaussian: true, noisePrior: [2, 0.005] });
      settings.factors.search.restarts = 1;
      settings.studies[0].filter = settings.studies[1].filter = { minMedian: 5.5 };
      factors.convergence.converged = false;
    }).getText("#methods");
    expect(text).toMatch(
      /In experiment and discovery, features needed a median of at least 5.5\..*a normal prior.*shape 2 and rate 0.005.*not reached by.*the factor model/,
    );
    expect(text).not.toMatch(/Dirichlet|independent searches/);
  });

  it("name the slab, which is normal in runs stored without that setting", () => {
    expect(renderSimulated().getText("#methods")).toContain("with a Cauchy slab");
    const stored = renderSimulated(
      ({ provenance }) => delete provenance.settings.signatures[0].settings.slab,
    );
    expect(stored.getText("#methods")).toContain("with a normal slab");
  });

  it("list just the works that they cite, in that order", () => {
    const { getText, queryAll } = renderSimulated();
    const cited = new Set(getText("#methods p").match(/(?<=\[[\d, ]*)\d+/g));
    expect([...cited]).toEqual(queryAll("#methods li").map((_, index) => String(index + 1)));
    expect(getText("#methods li")).toContain("Merl");
    expect(getText("#methods")).not.toContain("Shen");
  });
});

it("gives the same bytes again, whatever the order of the settings' keys", () => {
  const reversed = renderSimulated(({ provenance }) => {
    provenance.settings = Object.fromEntries(Object.entries(provenance.settings).reverse());
  });
  expect(reversed.html).toBe(renderSimulated().html);
});

it("tabulates every method's pooled metrics, and its ΔC against the first method", () => {
  const { queryAll, getText } = renderSimulated((data) => {
    const key = {
      resampling: "held-out",
      study: POOLED_STUDY,
      metric: "concordance",
      patients: 90,
    };
    const rows = [..."abcd"].map((method) => ({
      ...key,
      method,
      value: 0.7,
      lower: 0.6,
      upper: 0.8,
    }));
    rows.push({
      ...key,
      method: "b",
      referenceMethod: "a",
      value: -0.02,
      lower: -0.05,
      upper: 0.01,
      pValue: 0.2,
    });
    data.metrics = new MetricIndex({ rows, curves: [] });
  });
  const cells = queryAll("#all-methods tr").map((row) =>
    [...row.children].map((cell) => cell.textContent),
  );
  const estimate = "0.700 (0.600 to 0.800)";
  expect(cells).toEqual([
    ["Method", "Patients", "C (95%\u00a0CI)", "ΔC (95%\u00a0CI)", "P"],
    ["a", "90", estimate, "reference", "–"],
    ["b", "90", estimate, "−0.020 (−0.050 to 0.010)", "0.20"],
    ["c", "90", estimate, "–", "–"],
    ["d", "90", estimate, "–", "–"],
    ["Metric", "a", "b", "c"],
    ["Harrell's C", estimate, estimate, estimate],
    ["Metric", "d"],
    ["Harrell's C", estimate],
  ]);
  expect(getText("#all-methods caption")).toContain("All methods in held-out studies, continued");
});

it("escapes user-defined names", () => {
  const { queryAll, getText } = renderSimulated((data) =>
    Object.assign(data, replaceUserNames(data, toMarkup)),
  );
  expect(queryAll("script, img")).toEqual([]);
  expect(getText("h1")).toBe(toMarkup(simulated.name));
  expect(getText("td")).toContain(toMarkup("acidosis_4h"));
});

it("counts the same genes as the factor model does", () => {
  const { factors } = simulated.factors.fit;
  expect(factors.map((_, index) => getFactorGenes(simulated.factors, index).size)).toEqual(
    factors.map(({ size }) => size),
  );
});

describe("the findings", () => {
  it.each([
    [0.7, "0.70 (0.60 to 0.80)", "better than chance"],
    [0.59, "0.59 (0.49 to 0.69)", "not significantly different from chance"],
    [0.3, "0.30 (0.20 to 0.40)", "worse than chance"],
  ])("classify a C of %f by its confidence interval", (value, interval, reading) => {
    const { queryAll, findings } = renderSimulated(({ validations: [{ risk }] }) => {
      risk.concordance = { value, standardError: 0.05 };
      risk.hazardRatio = { ratio: 1.5, lower: 1.1, upper: 2, pValue: 0.01 };
      risk.medianSplit.logRank.pValue = 0.042;
    });
    const cells = queryAll("#findings tbody tr:first-child td").map((cell) => cell.textContent);
    expect(cells.slice(3)).toEqual([interval, "1.50 (1.10 to 2.00)", "0.042", reading]);
    expect(findings).toContain(`${reading} in validation_full`);
  });

  it("answer that a model is worse than random signatures, and name the endpoint", () => {
    const { queryAll, getText } = renderSimulated((data) => {
      const { study } = data.validations[0];
      data.studies.find(({ name }) => name === study).endpoint = "overall survival";
      const random = { observed: 0.58, median: 0.61, lower: 0.59, upper: 0.63 };
      const cohort = {
        study,
        patients: 200,
        events: 90,
        baselines: [],
        subgroups: [],
        concordance: { value: 0.58, standardError: 0.03 },
        random: { ...random, pValue: 0.992, higherCount: 992 },
      };
      const plan = { test: "external", horizonYears: 5, randomSignatures: 1000 };
      data.appraisals = [{ ...plan, reversed: [], cohorts: [cohort], pooled: null }];
    });
    expect(queryAll("#findings p b")[0].textContent).toBe(
      "It is worse than 99% of random signatures, although better than chance.",
    );
    expect(getText("#findings p")).toContain(
      "The endpoint of validation_full is overall survival.",
    );
    expect(getText("#findings tbody tr:first-child")).toContain("overall survival");
    expect(getText('#validation [aria-label="y-axis label"]')).toContain("Overall survival");
    expect(getText("#comparisons li")).toContain(
      "It is worse than 99% of random signatures of its",
    );
  });

  it("call the training cohort's performance optimistic", () => {
    expect(renderSimulated().getText("#findings tbody tr:last-child")).toMatch(
      /^discovery.*optimistic$/,
    );
  });

  it("say what has not converged, as does its section", () => {
    const { findings, getText } = renderSimulated(({ factors, experiments }) => {
      Object.assign(factors.convergence, { converged: false, share: 0.8 });
      experiments[0].convergence.converged = true;
    });
    for (const sectionText of [findings, getText("#factors")])
      expect(sectionText).toMatch(/factor model has not converged.*80%/);
    expect(findings).not.toContain("experiment has not converged");
  });

  it("say that a POE model that the factors depend on has not converged", () => {
    const { findings, getText } = renderSimulated(({ factors }) => {
      factors.poe = [{ name: "cdna", convergence: { ...factors.convergence, converged: false } }];
    });
    for (const sectionText of [findings, getText("#factors")])
      expect(sectionText).toContain("The POE model of cdna for the factors has not converged");
  });

  it("never label a factor with an anchor from which it has drifted", () => {
    const renderWithLabel = (label) =>
      renderSimulated(({ factors }) =>
        Object.assign(factors.fit.factors[0], { label, anchorCorrelation: 0.4 }),
      );
    expect(renderWithLabel("acidosis_4h").html).toContain("F1 (acidosis_4h)");
    const { html, findings } = renderWithLabel(null);
    expect(html).not.toContain("F1 (acid");
    expect(findings).toContain("F1 from acidosis_4h (r = 0.40)");
  });

  it("say beside a prognostic factor that it is unstable or set to NA", () => {
    const { findings } = renderSimulated(({ factors, survival, validations }) => {
      survival.expression.fit.covariates.forEach((covariate, index) => {
        Object.assign(covariate, { inclusionProbability: index === 3 ? 0.9 : 0, coefficient: -1 });
      });
      factors.fit.factors[3].stability = 0.25;
      Object.assign(validations[1].scores[3], { withheld: true, evaluation: null });
    });
    expect(findings).toMatch(
      /A higher F4 is associated with a better outcome.*Only 25% of the searches found it, so it is unstable/,
    );
    expect(findings).toContain("In validation_half, gene coverage is too low to score F4");
  });

  it.each([
    [2, "was replicated"],
    [1.1, "was not significant"],
    [0.5, "was reversed"],
  ])(
    "say whether an association replicates in other cohorts, where its hazard ratio is %f",
    (ratio, words) => {
      const { findings } = renderSimulated((data) => {
        data.survival.expression.fit.covariates.forEach((covariate, index) => {
          Object.assign(covariate, { inclusionProbability: index === 0 ? 0.9 : 0, coefficient: 1 });
        });
        const pooledRow = {
          method: "factor-model",
          component: "F1",
          resampling: "external",
          study: POOLED_STUDY,
          metric: "hazard_ratio",
          value: ratio,
          lower: ratio / 1.5,
          upper: ratio * 1.5,
        };
        data.metrics = new MetricIndex({ rows: [pooledRow], curves: [] });
      });
      expect(findings).toContain(`the association ${words} in 2 validation cohorts, pooled`);
    },
  );

  it("report no risk score in a cohort whose scores are all set to NA", () => {
    const { findings } = renderSimulated(({ validations: [cohort] }) => {
      cohort.risk = null;
      for (const score of cohort.scores) Object.assign(score, { withheld: true, evaluation: null });
    });
    expect(findings).toMatch(
      /validation_full, gene coverage is too low [^.]*, so there is no risk score to evaluate/,
    );
  });

  it("say so when nothing was found", () => {
    const { findings } = renderSimulated(({ experiments: [{ fit, scores }], survival }) => {
      fit.probability.values.fill(0);
      scores.values.fill(0);
      for (const covariate of survival.expression.fit.covariates)
        covariate.inclusionProbability = 0.1;
    });
    expect(findings).toMatch(
      /no expression score had a posterior inclusion.*None of the 1,500 genes/,
    );
  });
});

describe("a partial analysis", () => {
  const renderWithout = (...stages) =>
    renderSimulated((data) => stages.forEach((stage) => delete data[stage]));

  it("may have signatures only", () => {
    expect(renderWithout("factors", "survival", "validations").sections.join(" ")).toBe(
      "findings studies signatures convergence methods provenance",
    );
  });

  it("may have no experiment", () => {
    expect(renderWithout("experiments", "tumourScores").sections).not.toContain("signatures");
  });

  it("may have no survival model", () => {
    const { findings, getText } = renderSimulated((data) => {
      delete data.survival;
      for (const cohort of data.validations) cohort.risk = null;
    });
    expect(findings).toContain("No survival model was fitted.");
    expect(getText("#validation")).toContain("Coverage");
  });

  it("says that a model without validation has none", () => {
    expect(renderWithout("validations").findings).toContain("has not been validated");
  });

  it("may have a cohort without events, or an experiment that determines no factor", () => {
    const { getText } = renderSimulated(({ validations, experiments }) => {
      validations[0].risk = evaluateRisk([1, 2, 3], { years: [1, 2, 3], events: [0, 0, 0] });
      experiments[0].factorScores.values.fill(NaN);
    });
    expect(getText("#validation")).toContain("0 events, the risk score could not be evaluated");
    expect(getText("#factors")).toContain("In experiment, gene coverage is too low to score F1");
  });
});
