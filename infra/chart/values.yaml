# The defaults install a trial deployment, with bundled Postgres, NATS and a volume.
# values-production.yaml uses external servers. docs/operations.md explains both.

image:
  # Required. The repository of the image built from infra/Dockerfile.
  repository: ""
  # By default, the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# A Secret with the keys read, write and worker, and postgres and nats if the chart runs those servers. By
# default they are generated once, and kept through upgrades and an uninstall. `helm template` and Argo CD
# cannot look up the generated Secret, so they require this value.
existingSecret: ""

# The address that the services bind. Use "::" on an IPv6-only cluster.
listenAddress: 0.0.0.0

# Defaults for every service. A per-service value overrides a default, and maps are merged. The per-service
# values below, such as ingest's memory limit, also override these, so change them there.
defaults:
  # keda: on the backlog. cpu: on CPU use. fixed: `replicas`. auto: keda if it is installed, or else fixed.
  scaling: auto
  replicas: 1
  minReplicas: 0
  # Defaults to 100 for factor and 8 for the other services.
  # maxReplicas:
  # The time that a worker has to finish a task after SIGTERM, before it requeues the task.
  drainSeconds: 120
  # A worker has a thread for each CPU of its limit. Requests default to the limits.
  resources:
    limits: { cpu: 1, memory: 2Gi }
  nodeSelector: {}
  tolerations: []
  affinity: {}
  topologySpreadConstraints: []
  priorityClassName: ""
  podAnnotations: {}
  podLabels: {}
  # Container environment variables, such as {name: METAFACTOR_LOG_LEVEL, value: debug}. A service's variables
  # are appended, and override those of the same name.
  env: []

gateway:
  scaling: fixed
  drainSeconds: 20
  resources:
    requests: { cpu: 250m, memory: 512Mi }

# Only factor has requests equal to its limits, so that a trial fits on one small node.
workers:
  ingest:
    resources:
      requests: { cpu: 250m, memory: 1Gi }
      limits: { memory: 6Gi }
  poe:
    resources:
      requests: { cpu: 250m, memory: 512Mi }
  regression:
    resources:
      requests: { cpu: 250m, memory: 512Mi }
  factor: {}
  projection:
    # This service also serves scoring calls, so it never scales to zero.
    minReplicas: 1
    resources:
      requests: { cpu: 250m, memory: 512Mi }
  survival:
    resources:
      requests: { cpu: 250m, memory: 768Mi }
      limits: { memory: 4Gi }

# Gives workers a low PriorityClass, so that a gateway can be scheduled on a full cluster. Creating it needs
# cluster-scoped permission. Without that, set this to false and keep maxReplicas within the cluster's
# capacity.
preemptibleWorkers: true

autoscaling:
  # The interval at which KEDA polls the backlog of a pool with no workers.
  pollingSeconds: 5
  # The time for which an idle worker is kept before scale-down.
  idleSeconds: 300
  # The target utilization, as a percentage of a pod's CPU request, not its limit.
  cpuPercent: 70

postgres:
  # A Secret whose key `url` is postgresql://USER:PASSWORD@HOST/DATABASE?sslmode=verify-full.
  # If empty, the chart runs Postgres.
  urlSecret: ""
  # A Secret with ca.crt, which the URL can name as sslrootcert=/etc/metafactor/postgres/ca.crt.
  caSecret: ""
  image: postgres:17-bookworm
  size: 10Gi
  storageClass: ""
  resources:
    requests: { cpu: 250m, memory: 512Mi }
    limits: { memory: 2Gi }
  nodeSelector: {}
  tolerations: []

nats:
  # Such as tls://nats.example:4222. If empty, the chart runs NATS.
  url: ""
  # A Secret with any of the keys token, user, password, creds, ca.crt, tls.crt and tls.key.
  secret: ""
  image: nats:2.10-alpine
  resources:
    requests: { cpu: 50m, memory: 64Mi }
    limits: { memory: 512Mi }
  nodeSelector: {}
  tolerations: []

matrices:
  s3:
    # Such as https://NAME.s3.REGION.amazonaws.com. If empty, matrices are stored on the volume.
    bucketUrl: ""
    region: us-east-1
    prefix: blobs/
    # A Secret with the keys accessKeyId, secretAccessKey and optionally sessionToken.
    secret: ""
    # A Secret with ca.crt, if the bucket's certificate is signed by a private CA.
    caSecret: ""
  volume:
    existingClaim: ""
    size: 50Gi
    storageClass: ""
    # Several gateways need ReadWriteMany, or S3.
    accessMode: ReadWriteOnce

tls:
  # A Secret with tls.crt, tls.key and ca.crt, for the names of the gateway's and projection's Services.
  # If empty, calls within the cluster are unencrypted.
  secret: ""

ingress:
  className: ""
  # A Secret with a certificate for both hosts. Tokens never leave the cluster without TLS.
  tlsSecret: ""
  # Each gets an Ingress if its host is set. They are separate because controllers configure gRPC by
  # annotation.
  http: { host: "", annotations: {} }
  grpc: { host: "", annotations: {} }

networkPolicy:
  enabled: true
  # Peers that may reach the API, such as the ingress controller. `kubectl port-forward` needs none.
  clients: []
  # Peers that may read metrics and the backlog, which must include KEDA. By default, every pod.
  monitors:
    - namespaceSelector: {}

monitoring:
  # A PodMonitor and a PrometheusRule, for the Prometheus Operator.
  prometheus: false
  # The labels by which your Prometheus selects the PodMonitor and the PrometheusRule.
  labels: {}
  # A ConfigMap that Grafana's sidecar loads.
  dashboard: false
  # An OTLP/HTTP collector for traces, such as http://collector.tracing:4318.
  otlpEndpoint: ""
