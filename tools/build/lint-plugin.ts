// The project's own rule for oxlint, which has no `no-restricted-syntax`.
interface RuleContext {
  report(problem: { node: unknown; message: string }): void;
}

const POWER_SELECTOR =
  "[operator='**'], [operator='**='], [object.name='Math'][property.name='pow']";
const message = "Powers differ between Node versions: multiply, or use exp and log.";

export default {
  meta: { name: "metafactor" },
  rules: {
    "no-power": {
      create: (context: RuleContext) => ({
        [POWER_SELECTOR]: (node: unknown) => context.report({ node, message }),
      }),
    },
  },
};
