// The documented fields of the custom resources that the chart uses. The API server rejects any
// other.

const text = { type: "string" };
const count = { type: "integer", minimum: 0 };
const createEnumSchema = (...values) => ({ type: "string", enum: values });
const createPatternSchema = (pattern) => ({ type: "string", pattern });
const createArraySchema = (items) => ({ type: "array", items });
const texts = { type: "object", additionalProperties: text };
const createObjectSchema = (required, optional = {}) => ({
  type: "object",
  required: Object.keys(required),
  properties: { ...required, ...optional },
});

const scalingRules = createObjectSchema(
  {},
  {
    stabilizationWindowSeconds: { ...count, maximum: 3600 },
    policies: createArraySchema(
      createObjectSchema({
        type: createEnumSchema("Pods", "Percent"),
        value: count,
        periodSeconds: count,
      }),
    ),
  },
);
const behavior = createObjectSchema({}, { scaleUp: scalingRules, scaleDown: scalingRules });

/** KEDA's CRD accepts any metadata. These fields are from keda.sh/docs/2.19/scalers/metrics-api. */
const metricsApi = createObjectSchema(
  {
    url: createPatternSchema("^https?://"),
    valueLocation: text,
    targetValue: createPatternSchema("^[1-9][0-9]*$"),
  },
  { format: createEnumSchema("json", "xml", "yaml", "prometheus"), activationTargetValue: text },
);

/** From keda.sh/docs/2.19/reference/scaledobject-spec. */
const scaledObject = createObjectSchema(
  {
    scaleTargetRef: createObjectSchema({ name: text }, { apiVersion: text, kind: text }),
    triggers: createArraySchema(
      createObjectSchema(
        { type: createEnumSchema("metrics-api"), metadata: metricsApi },
        { metricType: createEnumSchema("AverageValue", "Value") },
      ),
    ),
  },
  {
    pollingInterval: count,
    cooldownPeriod: count,
    minReplicaCount: count,
    maxReplicaCount: count,
    advanced: createObjectSchema(
      {},
      {
        restoreToOriginalReplicaCount: { type: "boolean" },
        horizontalPodAutoscalerConfig: createObjectSchema({}, { behavior }),
      },
    ),
  },
);

const podMonitor = createObjectSchema({
  selector: createObjectSchema({ matchLabels: texts }),
  podMetricsEndpoints: createArraySchema(createObjectSchema({ port: text }, { path: text })),
});

const rule = createObjectSchema(
  { alert: text, expr: text },
  { for: createPatternSchema("^[0-9]+[smh]$"), labels: texts, annotations: texts },
);
const prometheusRule = createObjectSchema({
  groups: createArraySchema(createObjectSchema({ name: text, rules: createArraySchema(rule) })),
});

export const customResourceDefinitions = [
  ["keda.sh", "v1alpha1", "ScaledObject", scaledObject],
  ["monitoring.coreos.com", "v1", "PodMonitor", podMonitor],
  ["monitoring.coreos.com", "v1", "PrometheusRule", prometheusRule],
].map(([group, name, kind, spec]) => ({
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: `${kind.toLowerCase()}s.${group}` },
  spec: {
    group,
    scope: "Namespaced",
    names: { kind, plural: `${kind.toLowerCase()}s` },
    versions: [
      {
        name,
        served: true,
        storage: true,
        schema: { openAPIV3Schema: createObjectSchema({ spec }) },
      },
    ],
  },
}));
