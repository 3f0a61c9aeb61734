# An example for external Postgres, NATS and S3, with KEDA and the Prometheus Operator installed.
# Copy it, create the Secrets that it names, and replace the addresses.

defaults:
  scaling: keda

gateway:
  replicas: 2
  # Keeps two replicas if `scaling` is changed to cpu.
  minReplicas: 2
  resources:
    requests: { cpu: 1, memory: 2Gi }
    limits: { cpu: 2, memory: 4Gi }

# Requests whole CPUs, so that busy workers trigger node scale-up instead of overloading existing nodes.
workers:
  ingest: &reserved
    resources:
      requests: { cpu: 1, memory: 2Gi }
  poe: *reserved
  regression: *reserved
  projection: *reserved
  survival: *reserved

postgres:
  urlSecret: metafactor-database

nats:
  url: tls://nats.example:4222
  secret: metafactor-nats-account

matrices:
  s3:
    bucketUrl: https://s3.example/metafactor
    region: us-east-1
    secret: metafactor-s3

tls:
  secret: metafactor-internal-tls

# Add your controller's className and annotations: see Access in docs/operations.md.
ingress:
  tlsSecret: metafactor-public-tls
  http: { host: metafactor.example }
  grpc: { host: grpc.metafactor.example }

networkPolicy:
  clients:
    - namespaceSelector:
        matchLabels: { kubernetes.io/metadata.name: ingress }

monitoring:
  prometheus: true
  # The labels by which your Prometheus selects monitors and rules. Without them, it ignores both.
  labels: {}
  dashboard: true
