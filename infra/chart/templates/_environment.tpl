{{/* A service's environment variables. Arguments: (list $ NAME VALUES). */}}
{{- define "metafactor.environment" -}}
{{- $ := index . 0 }}
{{- $name := index . 1 }}
{{- $values := $.Values }}
{{- $release := include "metafactor.name" $ }}
{{- $secret := include "metafactor.secret" $ }}
{{- $scheme := ternary "grpc" "grpcs" (empty $values.tls.secret) -}}
- { name: METAFACTOR_OPERATIONS_HOST, value: {{ quote $values.listenAddress }} }
- { name: METAFACTOR_OPERATIONS_PORT, value: "7413" }
- { name: METAFACTOR_DRAIN_SECONDS, value: {{ (index . 2).drainSeconds | quote }} }
{{- with $values.monitoring.otlpEndpoint }}
- { name: OTEL_EXPORTER_OTLP_ENDPOINT, value: {{ quote . }} }
{{- end }}

{{- if $values.nats.url }}
- { name: METAFACTOR_NATS_URL, value: {{ quote $values.nats.url }} }
{{- if $values.nats.secret }}
{{- range $variable, $key := dict "TOKEN" "token" "USER" "user" "PASSWORD" "password" "CREDS" "creds" "CA" "ca.crt" "CERT" "tls.crt" "KEY" "tls.key" }}
{{ include "metafactor.fromSecret" (list (print "METAFACTOR_NATS_" $variable) $values.nats.secret $key "optional") }}
{{- end }}
{{- end }}
{{- else }}
- { name: METAFACTOR_NATS_URL, value: "nats://{{ $release }}-nats:4222" }
{{ include "metafactor.fromSecret" (list "METAFACTOR_NATS_TOKEN" $secret "nats") }}
{{- end }}

{{- with $values.tls.secret }}
{{ include "metafactor.fromSecret" (list "METAFACTOR_TLS_CA" . "ca.crt") }}
{{- end }}

{{- if has $name (list "gateway" "projection") }}
- { name: METAFACTOR_HOST, value: {{ quote $values.listenAddress }} }
- { name: METAFACTOR_PORT, value: {{ ternary "7410" "7411" (eq $name "gateway") | quote }} }
{{ include "metafactor.fromSecret" (list "METAFACTOR_READ_TOKENS" $secret "read") }}
{{ include "metafactor.fromSecret" (list "METAFACTOR_WRITE_TOKENS" $secret "write") }}
{{- with $values.tls.secret }}
{{ include "metafactor.fromSecret" (list "METAFACTOR_TLS_CERT" . "tls.crt") }}
{{ include "metafactor.fromSecret" (list "METAFACTOR_TLS_KEY" . "tls.key") }}
{{- else }}
- { name: METAFACTOR_WITHOUT_TLS, value: "true" }
{{- end }}
{{- end }}

{{- if ne $name "gateway" }}
- { name: METAFACTOR_GATEWAY, value: "{{ $scheme }}://{{ $release }}-gateway:7410" }
{{ include "metafactor.fromSecret" (list "METAFACTOR_TOKEN" $secret "worker") }}
- name: METAFACTOR_THREADS
  valueFrom:
    resourceFieldRef: { resource: limits.cpu, divisor: "1" }
{{- else }}
- { name: METAFACTOR_HTTP_PORT, value: "7412" }
- { name: METAFACTOR_PROJECTION, value: "{{ $scheme }}://{{ $release }}-projection:7411" }
- { name: METAFACTOR_DATA_DIR, value: /data }
{{ include "metafactor.fromSecret" (list "METAFACTOR_WORKER_TOKENS" $secret "worker") }}
{{- with $values.postgres.urlSecret }}
{{ include "metafactor.fromSecret" (list "METAFACTOR_DATABASE_URL" . "url") }}
{{- else }}
{{ include "metafactor.fromSecret" (list "PGPASSWORD" $secret "postgres") }}
- { name: METAFACTOR_DATABASE_URL, value: "postgresql://metafactor@{{ $release }}-postgres:5432/postgres?sslmode=disable" }
{{- end }}
{{- with $values.matrices.s3 }}
{{- if .bucketUrl }}
- { name: METAFACTOR_S3_BUCKET_URL, value: {{ quote .bucketUrl }} }
- { name: METAFACTOR_S3_REGION, value: {{ quote .region }} }
- { name: METAFACTOR_S3_PREFIX, value: {{ quote .prefix }} }
{{ include "metafactor.fromSecret" (list "METAFACTOR_S3_ACCESS_KEY_ID" .secret "accessKeyId") }}
{{ include "metafactor.fromSecret" (list "METAFACTOR_S3_SECRET_ACCESS_KEY" .secret "secretAccessKey") }}
{{ include "metafactor.fromSecret" (list "METAFACTOR_S3_SESSION_TOKEN" .secret "sessionToken" "optional") }}
{{- if .caSecret }}
- { name: NODE_EXTRA_CA_CERTS, value: /etc/metafactor/s3/ca.crt }
{{- end }}
{{- end }}
{{- end }}
{{- end }}
{{- range (index . 2).env }}
- {{ toJson . }}
{{- end }}
{{- end }}
