# Runs every service on one host. Secrets are read from .env in this directory: see docs/operations.md.
name: metafactor

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  networks: [private]

x-service: &service
  <<: *confined
  image: metafactor:local
  pull_policy: never
  tmpfs: [/tmp]
  stop_grace_period: 40s
  healthcheck:
    test:
      - CMD
      - node
      - --eval
      - 'fetch("http://127.0.0.1:7413/ready").then(({ ok }) => process.exit(ok ? 0 : 1))'
    interval: 15s
    start_period: 60s

x-settings: &settings
  METAFACTOR_NATS_URL: nats://nats:4222
  METAFACTOR_NATS_TOKEN: ${NATS_TOKEN:?Write .env first}
  METAFACTOR_OPERATIONS_PORT: "7413"

x-listening: &listening
  METAFACTOR_HOST: 0.0.0.0
  METAFACTOR_WITHOUT_TLS: "true"
  METAFACTOR_READ_TOKENS: ${READ_TOKEN:?Write .env first}
  METAFACTOR_WRITE_TOKENS: ${WRITE_TOKEN:?Write .env first}

x-working: &working
  <<: *settings
  METAFACTOR_GATEWAY: grpc://gateway:7410
  METAFACTOR_TOKEN: ${WORKER_TOKEN:?Write .env first}
  METAFACTOR_THREADS: ${THREADS:-2}

x-worker: &worker
  <<: *service
  depends_on: [gateway]
  environment: *working

services:
  gateway:
    <<: *service
    build: { context: .., dockerfile: infra/Dockerfile }
    pull_policy: build
    command: [service, gateway]
    depends_on: [postgres, nats]
    networks: [private, default]
    # Published on loopback only, because TLS is off.
    ports: ["127.0.0.1:7410:7410", "127.0.0.1:7412:7412"]
    volumes: ["matrices:/data"]
    environment:
      <<: [*settings, *listening]
      METAFACTOR_PORT: "7410"
      METAFACTOR_HTTP_PORT: "7412"
      METAFACTOR_WORKER_TOKENS: ${WORKER_TOKEN}
      METAFACTOR_DATABASE_URL: postgresql://metafactor:${POSTGRES_PASSWORD}@postgres:5432/postgres?sslmode=disable
      METAFACTOR_DATA_DIR: /data
      METAFACTOR_PROJECTION: grpc://projection:7411

  ingest: { <<: *worker, command: [service, ingest] }
  poe: { <<: *worker, command: [service, poe] }
  regression: { <<: *worker, command: [service, regression] }
  factor: { <<: *worker, command: [service, factor] }
  survival: { <<: *worker, command: [service, survival] }
  projection:
    <<: *worker
    command: [service, projection]
    environment:
      <<: [*working, *listening]
      METAFACTOR_PORT: "7411"

  postgres:
    <<: *confined
    image: postgres:17-bookworm
    user: "999:999"
    # Statements and their parameters are never logged, since they contain patient data.
    command: [postgres, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    environment:
      POSTGRES_USER: metafactor
      POSTGRES_DB: postgres
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Write .env first}
    shm_size: 256m
    tmpfs: [/tmp, "/var/run/postgresql:uid=999,gid=999"]
    volumes: ["postgres:/var/lib/postgresql/data"]

  nats:
    <<: *confined
    image: nats:2.10-alpine
    user: "1000:1000"
    command: [--config, /etc/metafactor/nats.conf]
    environment:
      NATS_TOKEN: '"${NATS_TOKEN}"'
    # Gateways republish any message that NATS loses, so the volume need not persist.
    tmpfs: ["/data:uid=1000,gid=1000"]
    volumes: ["./chart/files/nats.conf:/etc/metafactor/nats.conf:ro"]

networks:
  private: { internal: true }

volumes:
  matrices:
  postgres:
