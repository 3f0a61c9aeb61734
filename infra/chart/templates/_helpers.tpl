{{/*
The release name is replaced by its hash unless it is a valid prefix of a Service name and is short enough
for KEDA, whose "keda-hpa-NAME-regression" must fit in 63 characters.
*/}}
{{- define "metafactor.name" -}}
{{- $name := ternary .Release.Name (printf "%s-metafactor" .Release.Name) (contains "metafactor" .Release.Name) -}}
{{- ternary $name (print "metafactor-" (sha256sum .Release.Name | trunc 8)) (regexMatch "^[a-z][a-z0-9-]{0,42}$" $name) -}}
{{- end }}

{{/* Arguments of the next two templates: (list $ COMPONENT). An empty COMPONENT selects the whole release. */}}
{{- define "metafactor.selector" -}}
app.kubernetes.io/name: metafactor
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
{{- with last . }}
app.kubernetes.io/component: {{ . }}
{{- end }}
{{- end }}

{{- define "metafactor.metadata" -}}
{{- $ := first . -}}
name: {{ list (include "metafactor.name" $) (last .) | compact | join "-" }}
namespace: {{ $.Release.Namespace | quote }}
labels:
  {{- include "metafactor.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ $.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ $.Release.Service }}
{{- end }}

{{- define "metafactor.secret" -}}
{{ .Values.existingSecret | default (include "metafactor.name" .) }}
{{- end }}

{{/* A PriorityClass name is cluster-wide, and may not begin with "system-". */}}
{{- define "metafactor.priorityClass" -}}
workers.{{ include "metafactor.name" . }}.{{ .Release.Namespace }}
{{- end }}

{{/* Arguments: (list VARIABLE SECRET KEY), followed by "optional" if the key may be absent. */}}
{{- define "metafactor.fromSecret" -}}
- name: {{ index . 0 }}
  valueFrom:
    secretKeyRef:
      name: {{ index . 1 | quote }}
      key: {{ index . 2 }}
      {{- if eq (last .) "optional" }}
      optional: true
      {{- end }}
{{- end }}

{{/* Every service's values by name, merged with the defaults and with `scaling: auto` resolved. */}}
{{- define "metafactor.services" -}}
{{- $all := dict -}}
{{- range $name, $own := merge (dict "gateway" .Values.gateway) .Values.workers -}}
  {{- $service := mergeOverwrite (deepCopy $.Values.defaults) (deepCopy $own) -}}
  {{- $env := $own.env | default list -}}
  {{- $names := list -}}
  {{- range $env }}{{ $names = append $names .name }}{{ end -}}
  {{- range reverse $.Values.defaults.env -}}
    {{- if not (has .name $names) }}{{ $env = prepend $env . }}{{ end -}}
  {{- end -}}
  {{- $_ := set $service "env" $env -}}
  {{- $_ := set $service "maxReplicas" ($service.maxReplicas | default (ternary 100 8 (eq $name "factor"))) -}}
  {{- if eq $service.scaling "auto" -}}
    {{- $keda := and (ne $name "gateway") ($.Capabilities.APIVersions.Has "keda.sh/v1alpha1") -}}
    {{- $_ := set $service "scaling" (ternary "keda" "fixed" $keda) -}}
  {{- end -}}
  {{- if and $.Values.preemptibleWorkers (not $service.priorityClassName) (not (has $name (list "gateway" "projection"))) -}}
    {{- $_ := set $service "priorityClassName" (include "metafactor.priorityClass" $) -}}
  {{- end -}}
  {{- $_ := set $all $name $service -}}
{{- end -}}
{{- toJson $all -}}
{{- end }}

{{/* The thread count for a service's values: its CPU limit rounded up, as in the downward API. */}}
{{- define "metafactor.threads" -}}
{{- $cpu := .resources.limits.cpu | required "Each worker needs resources.limits.cpu, which sets its threads." | toString -}}
{{- divf (trimSuffix "m" $cpu) (ternary 1000 1 (hasSuffix "m" $cpu)) | ceil | int -}}
{{- end }}

{{- define "metafactor.mebibytes" -}}
{{- $units := dict "Mi" 1 "Gi" 1024 "Ti" 1048576 "M" 0.9537 "G" 953.7 "T" 953674 -}}
{{- mulf (regexFind "^[0-9.]+" .) (get $units (regexFind "[A-Za-z]+$" .)) | int -}}
{{- end }}

{{/* Pod settings for the restricted Pod Security level. Argument: the image's user id. */}}
{{- define "metafactor.confinedPod" -}}
automountServiceAccountToken: false
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: {{ . }}
  runAsGroup: {{ . }}
  fsGroup: {{ . }}
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: { type: RuntimeDefault }
{{- end }}

{{- define "metafactor.confinedContainer" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
{{- end }}

{{/* Scheduling and image pull settings. Arguments: (list $ VALUES). */}}
{{- define "metafactor.placement" -}}
{{- range $key, $value := pick (last .) "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" "priorityClassName" }}
{{- if $value }}
{{ $key }}: {{ toJson $value }}
{{- end }}
{{- end }}
{{- with (first .).Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- end }}

{{/* Non-empty if the matrix store supports concurrent gateways. */}}
{{- define "metafactor.sharesMatrices" -}}
{{- if or .Values.matrices.s3.bucketUrl (eq .Values.matrices.volume.accessMode "ReadWriteMany") }}yes{{ end -}}
{{- end }}
