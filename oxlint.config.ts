import { defineConfig, type OxlintOverride } from "oxlint";
import tsconfig from "./tsconfig.base.json" with { type: "json" };

const tests = ["**/*.test.ts", "**/test/**"];

/** Each layer may import its own projects and those of the layers listed. */
const layers = {
  base: [],
  numerics: ["base"],
  methods: ["base", "numerics"],
  learning: ["base", "numerics", "methods"],
  contracts: [],
  figures: ["base"],
  io: ["base", "numerics", "methods", "learning", "figures"],
  workflow: ["base", "numerics", "methods", "learning", "contracts", "figures", "io"],
  platform: ["base", "numerics", "contracts"],
  app: [
    "base",
    "numerics",
    "methods",
    "learning",
    "contracts",
    "figures",
    "io",
    "workflow",
    "platform",
  ],
};

const paths: Record<string, string[]> = tsconfig.compilerOptions.paths;
const statisticalLibraries = Object.keys(paths).filter((name) =>
  /libs\/(numerics|methods|learning)\//.test(paths[name][0]),
);

/** The patterns of the names that a view may import from `statisticalLibraries`, besides types. */
const viewImports = [
  // Constants, lookups, predicates, and verdicts on existing estimates.
  "[A-Z\\d_]+|\\w+Learner|MetricIndex|allMetrics|(get|find|select|is|has|classify)[A-Z]\\w*",
  // Reshaping, sorting and counting.
  "create(Matrix|Range|IndexMap)|transpose|stackRows|splitByStudy|alignOutcomes|toRatioEstimate",
  "argsortByMagnitude|rankCovariates|countClasses|computeSum",
];

/** `extraNames` are the functions that a view may import in addition to `viewImports`. */
const createViewPattern = (...extraNames: string[]) => ({
  group: statisticalLibraries,
  allowImportNamePattern: `^(${[...viewImports, ...extraNames].join("|")})$`,
  allowTypeImports: true,
  message: "A view computes no statistics: read the metric table, or a task's result.",
});

const ioPattern = {
  regex: "^(node:|(@prisma|nats|protobufjs|@grpc)(/|$))",
  message: "This layer runs anywhere: leave I/O to the platform.",
};

/** For a file that several of these match, only the last applies. */
const restrictImports = (files: string[], ...patterns: object[]): OxlintOverride => ({
  files,
  excludeFiles: tests,
  rules: { "no-restricted-imports": ["error", { patterns }] },
});

/** The rules that ESLint and typescript-eslint recommend, beyond the category `correctness`. */
const recommendedRules = [
  "no-case-declarations",
  "no-empty",
  "no-fallthrough",
  "no-prototype-builtins",
  "no-regex-spaces",
  "no-unexpected-multiline",
  "no-useless-assignment",
  "preserve-caught-error",
  "no-var",
  "prefer-const",
  "prefer-rest-params",
  "prefer-spread",
  "no-array-constructor",
  "typescript/ban-ts-comment",
  "typescript/no-empty-object-type",
  "typescript/no-explicit-any",
  "typescript/no-namespace",
  "typescript/no-require-imports",
  "typescript/no-unnecessary-type-constraint",
  "typescript/no-unsafe-function-type",
];

/** The rules that need types, which tests and AssemblyScript lack. */
const typedRules = [
  "typescript/await-thenable",
  "typescript/no-array-delete",
  "typescript/no-base-to-string",
  "typescript/no-duplicate-type-constituents",
  "typescript/no-floating-promises",
  "typescript/no-for-in-array",
  "typescript/no-implied-eval",
  "typescript/no-misused-promises",
  "typescript/no-redundant-type-constituents",
  "typescript/no-unnecessary-type-assertion",
  "typescript/no-unsafe-argument",
  "typescript/no-unsafe-assignment",
  "typescript/no-unsafe-call",
  "typescript/no-unsafe-enum-comparison",
  "typescript/no-unsafe-member-access",
  "typescript/no-unsafe-return",
  "typescript/no-unsafe-unary-minus",
  "typescript/only-throw-error",
  "typescript/prefer-promise-reject-errors",
  "typescript/require-await",
  "typescript/restrict-plus-operands",
  "typescript/restrict-template-expressions",
  "typescript/unbound-method",
];

/** Typed rules of the category `correctness` that the project does not use. */
const unusedRules = [
  "typescript/no-meaningless-void-operator",
  "typescript/no-misused-spread",
  "typescript/no-useless-default-assignment",
  "typescript/require-array-sort-compare",
];

const setSeverity = (rules: string[], severity: "error" | "off") =>
  Object.fromEntries(rules.map((rule) => [rule, severity]));

const TRIGONOMETRY_MESSAGE =
  "Sines and cosines may differ between builds of Node: use square roots or a series.";

export default defineConfig({
  plugins: ["typescript"],
  jsPlugins: [{ name: "nx", specifier: "@nx/eslint-plugin/nx" }, "./tools/build/lint-plugin.ts"],
  options: { typeAware: true },
  categories: { correctness: "error" },
  rules: {
    ...setSeverity([...recommendedRules, ...typedRules], "error"),
    ...setSeverity(unusedRules, "off"),
    "no-unused-vars": ["error", { ignoreRestSiblings: true }],
  },
  overrides: [
    { files: [...tests, "**/assembly/**", "**/*.{js,mjs}"], rules: setSeverity(typedRules, "off") },
    { files: ["**/*.{js,mjs}"], rules: { "no-undef": "error" } },
    {
      files: ["{apps,libs}/**/*.{ts,tsx}"],
      excludeFiles: tests,
      rules: {
        "nx/enforce-module-boundaries": [
          "error",
          {
            checkDynamicDependenciesExceptions: ["@metafactor/.*"],
            depConstraints: Object.entries(layers).map(([layer, below]) => ({
              sourceTag: `layer:${layer}`,
              onlyDependOnLibsWithTags: [layer, ...below].map((name) => `layer:${name}`),
            })),
          },
        ],
      },
    },
    restrictImports(["libs/{base,numerics,methods,learning}/**/*.ts"], ioPattern),
    restrictImports(
      [
        "libs/io/{report,messages,components,figures}/**/*.{ts,tsx}",
        "libs/workflow/pipeline/src/outputs/**/*.ts",
        "libs/workflow/pipeline/src/stored/projection-outputs.ts",
        "apps/web/**/*.{ts,tsx}",
        "apps/cli/src/{commands,query,terminal}/**/*.ts",
      ],
      createViewPattern(),
    ),
    restrictImports(["libs/io/figures/**/*.ts"], ioPattern, createViewPattern()),
    // These scale, bin or order the values of a figure, and print none of them.
    restrictImports(
      [
        "libs/io/report/src/sections/{signatures,back-projection,meta/heat-maps}.tsx",
        "libs/workflow/pipeline/src/outputs/records/detail-heat-map.ts",
      ],
      createViewPattern(
        "standardize(Rows|Vector)|toStandardized|compute(Mean|StandardDeviation|PrincipalComponents)",
      ),
    ),
    // The extremes and the median of each fit's list of diagnostics.
    restrictImports(
      ["libs/io/report/src/sections/convergence.tsx"],
      createViewPattern("compute(Median|Quantile)"),
    ),
    restrictImports(["apps/cli/src/commands/simulate.ts"], createViewPattern("simulateStudies")),
    {
      files: ["libs/{numerics,methods,learning,workflow}/**/*.ts"],
      excludeFiles: tests,
      rules: {
        "metafactor/no-power": "error",
        "no-restricted-properties": [
          "error",
          { object: "Math", property: "sin", message: TRIGONOMETRY_MESSAGE },
          { object: "Math", property: "cos", message: TRIGONOMETRY_MESSAGE },
          { object: "Math", property: "random", message: "Draw from a seeded stream." },
        ],
      },
    },
  ],
});
