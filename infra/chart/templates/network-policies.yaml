{{- if .Values.networkPolicy.enabled }}
{{- $selecting := include "metafactor.selector" (list $ "") | fromYaml }}
{{- $component := "app.kubernetes.io/component" }}
{{- $gateways := list (dict "podSelector" (dict "matchLabels" (merge (dict $component "gateway") $selecting))) }}
{{- $inPools := dict "key" $component "operator" "In" "values" (keys .Values.workers | sortAlpha) }}
{{- $workers := list (dict "podSelector" (dict "matchLabels" $selecting "matchExpressions" (list $inPools))) }}
{{- $clients := .Values.networkPolicy.clients }}

{{- /* The peers allowed on each port of each component. The first policy denies all other ingress. */}}
{{- $rules := dict
  "" (dict "7413" .Values.networkPolicy.monitors)
  "gateway" (dict "7410" (concat $workers $clients) "7412" $clients)
  "projection" (dict "7411" $gateways)
}}
{{- if not .Values.postgres.urlSecret }}{{ $_ := set $rules "postgres" (dict "5432" $gateways) }}{{ end }}
{{- if not .Values.nats.url }}{{ $_ := set $rules "nats" (dict "4222" (concat $gateways $workers)) }}{{ end }}

{{- range $name, $ports := $rules }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "metafactor.metadata" (list $ $name) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "metafactor.selector" (list $ $name) | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    {{- range $port, $peers := $ports }}
    {{- /* A rule with no peers would allow every source. */}}
    {{- if $peers }}
    - ports: [{ port: {{ $port }} }]
      from: {{ toJson $peers }}
    {{- end }}
    {{- end }}
{{- end }}
{{- end }}
