import { expect } from "vitest";

const getComponent = (labels) => labels["app.kubernetes.io/component"];

function matchesSelector({ matchLabels = {}, matchExpressions = [] }, labels) {
  return (
    Object.entries(matchLabels).every(([key, value]) => labels[key] === value) &&
    matchExpressions.every(({ key, values }) => values.includes(labels[key]))
  );
}

/**
 * Resolves rendered manifests for `createContainerHost`: a container for each workload, and routes that follow
 * the Services and network policies. `secrets` are the Secrets that an operator would create.
 */
export function resolvePods(objects, secrets) {
  const filterByKind = (expected) => objects.filter(({ kind }) => kind === expected);
  const findObject = (kind, name) =>
    filterByKind(kind).find(({ metadata }) => metadata.name === name);
  const templates = objects.flatMap(({ spec }) => spec?.template ?? []);

  function resolveVariable({ value, valueFrom }, container, resolvedVariables) {
    if (!valueFrom) return value.replaceAll(/\$\((\w+)\)/g, (_, name) => resolvedVariables[name]);
    if (valueFrom.resourceFieldRef?.resource === "limits.cpu") {
      return String(Math.ceil(container.resources.limits.cpu));
    }
    const { name, key, optional } = valueFrom.secretKeyRef;
    return (
      secrets[name]?.[key] ?? (optional ? "" : expect.fail(`The Secret ${name} has no ${key}.`))
    );
  }

  const containers = templates.map(({ metadata: { labels }, spec }) => {
    const [container] = spec.containers;
    const env = {};
    for (const item of container.env) env[item.name] = resolveVariable(item, container, env);
    const files = container.volumeMounts.flatMap(({ name, mountPath }) => {
      const source = spec.volumes.find((volume) => volume.name === name)?.configMap;
      const data = source ? findObject("ConfigMap", source.name).data : {};
      return Object.entries(data).map(([file, content]) => [`${mountPath}/${file}`, content]);
    });
    return {
      ...container,
      name: getComponent(labels),
      labels,
      env,
      ports: container.ports.map(({ containerPort }) => containerPort),
      findPort: (expected) => container.ports.find(({ name }) => name === expected).containerPort,
      mounts: container.volumeMounts.map(({ mountPath }) => mountPath),
      files: Object.fromEntries(files),
    };
  });

  /** A `from` that is not a container name is treated as a pod in another namespace. */
  function isAllowed(from, to, port) {
    const source = containers.find(({ name }) => name === from);
    const matchesPeer = ({ podSelector, namespaceSelector }) =>
      podSelector
        ? source && matchesSelector(podSelector, source.labels)
        : matchesSelector(namespaceSelector, { "kubernetes.io/metadata.name": from });
    const policies = filterByKind("NetworkPolicy").filter(({ spec }) =>
      matchesSelector(spec.podSelector, to.labels),
    );
    const rules = policies.flatMap(({ spec }) => spec.ingress);
    return (
      policies.length === 0 ||
      rules.some((rule) => rule.ports[0].port === port && (rule.from?.some(matchesPeer) ?? true))
    );
  }

  function route(from, host, port) {
    const { selector, ports } = findObject("Service", host.replace(/\.default\.svc$/, "")).spec;
    const [to, ...others] = containers.filter(({ labels }) =>
      matchesSelector({ matchLabels: selector }, labels),
    );
    expect(others).toEqual([]);
    const target = to.findPort(ports.find((item) => item.port === port).targetPort);
    if (from !== "port-forward" && !isAllowed(from, to, target)) {
      throw new Error(`No network policy lets ${from} reach ${host}:${port}.`);
    }
    return [to.name, target];
  }
  return { containers, route };
}
