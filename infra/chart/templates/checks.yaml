{{- /* Validates constraints that values.schema.json cannot express. It renders nothing. */ -}}
{{- $_ := required "Set image.repository to the image that you built from infra/Dockerfile." .Values.image.repository }}
{{- if regexMatch "[:@][^/]*$" .Values.image.repository }}
  {{- fail "image.repository ends in a tag or a digest. Set that in image.tag, as TAG or TAG@sha256:DIGEST." }}
{{- end }}
{{- $services := include "metafactor.services" . | fromJson }}

{{- range $name, $service := $services }}
  {{- $seen := dict }}
  {{- range include "metafactor.environment" (list $ $name $service) | fromYamlArray }}
    {{- if hasKey $seen .name }}
      {{- fail (printf "%s: env repeats %s, or sets it although the chart does from its other values." $name .name) }}
    {{- end }}
    {{- $_ := set $seen .name true }}
  {{- end }}
  {{- if and (ne .scaling "fixed") (gt (int .minReplicas) (int .maxReplicas)) }}
    {{- fail (printf "%s: minReplicas is above maxReplicas." $name) }}
  {{- end }}
  {{- if and (ne $name "gateway") .resources.limits.memory }}
    {{- $threads := include "metafactor.threads" . | int }}
    {{- $least := add 256 (mul $threads (ternary 1024 512 (eq $name "projection"))) }}
    {{- if lt (include "metafactor.mebibytes" .resources.limits.memory | int) $least }}
      {{- fail (printf "workers.%s has %d threads, which need a memory limit of at least %dMi. Raise that, or lower its CPU limit." $name $threads $least) }}
    {{- end }}
  {{- end }}
{{- end }}

{{- with $services.projection }}
  {{- if and (eq .scaling "keda") (lt (int .minReplicas) 1) }}
    {{- fail "workers.projection serves scoring calls, so its minReplicas must be at least 1." }}
  {{- end }}
{{- end }}

{{- with $services.gateway }}
  {{- if eq .scaling "keda" }}
    {{- fail "The gateway has no backlog. Set gateway.scaling to fixed or cpu." }}
  {{- end }}
  {{- $several := gt (int (ternary .replicas .maxReplicas (eq .scaling "fixed"))) 1 }}
  {{- if and $several (not (include "metafactor.sharesMatrices" $)) }}
    {{- fail "Several gateways need matrices.s3, or a volume whose accessMode is ReadWriteMany." }}
  {{- end }}
{{- end }}

{{- if and .Values.matrices.s3.bucketUrl (not .Values.matrices.s3.secret) }}
  {{- fail "matrices.s3.bucketUrl needs matrices.s3.secret." }}
{{- end }}
{{- range list "secret" "caSecret" }}
  {{- if and (get $.Values.matrices.s3 .) (not $.Values.matrices.s3.bucketUrl) }}
    {{- fail (printf "matrices.s3.%s needs matrices.s3.bucketUrl." .) }}
  {{- end }}
{{- end }}
{{- if and .Values.nats.secret (not .Values.nats.url) }}
  {{- fail "nats.secret needs nats.url." }}
{{- end }}
{{- if and .Values.postgres.caSecret (not .Values.postgres.urlSecret) }}
  {{- fail "postgres.caSecret needs postgres.urlSecret." }}
{{- end }}

{{- with .Values.ingress }}
  {{- if or .http.host .grpc.host }}
    {{- if not .tlsSecret }}
      {{- fail "An ingress needs ingress.tlsSecret, or tokens and patient data would be sent unencrypted." }}
    {{- end }}
    {{- if eq .http.host .grpc.host }}
      {{- fail "ingress.http.host and ingress.grpc.host must differ." }}
    {{- end }}
    {{- if and $.Values.networkPolicy.enabled (not $.Values.networkPolicy.clients) }}
      {{- fail "Add the ingress controller to networkPolicy.clients, or it cannot reach the gateway." }}
    {{- end }}
  {{- end }}
{{- end }}
