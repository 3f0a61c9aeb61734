// The keys of `metaSignature` that select learners and hold their parameters.
import { classifierSettings } from "@metafactor/classifier";
import { selectableLearners } from "@metafactor/learners";
import { poeSettings } from "@metafactor/poe";
import { z } from "zod";

export const methodNameSchema = z.enum(selectableLearners.map(({ name }) => name));

const learnerKeys = selectableLearners
  .flatMap(({ paramsSchema }) => Object.entries(paramsSchema?.shape ?? {}))
  .filter(([key]) => !(key in poeSettings.shape));

/** Every learner's parameters, except the chain settings of POE, which the factor search shares. */
export const learnerSettings = classifierSettings.extend(Object.fromEntries(learnerKeys) as object);

/** The selected methods, in the order of the registry. */
export function getMethodNames({
  methods,
  factors,
}: {
  methods?: string[];
  factors: boolean;
}): string[] {
  const isDefault = ({ name, isOptIn }: (typeof selectableLearners)[number]) =>
    !isOptIn && (factors || name !== "factors");
  return selectableLearners
    .filter((learner) => methods?.includes(learner.name) ?? isDefault(learner))
    .map(({ name }) => name);
}
