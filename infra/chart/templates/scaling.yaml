{{- $release := include "metafactor.name" . }}
{{- range $name, $service := include "metafactor.services" . | fromJson }}
{{- if eq .scaling "keda" }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  {{- include "metafactor.metadata" (list $ $name) | nindent 2 }}
spec:
  scaleTargetRef: { name: {{ $release }}-{{ $name }} }
  minReplicaCount: {{ .minReplicas }}
  maxReplicaCount: {{ .maxReplicas }}
  {{- if eq (int .minReplicas) 0 }}
  pollingInterval: {{ $.Values.autoscaling.pollingSeconds }}
  cooldownPeriod: {{ $.Values.autoscaling.idleSeconds }}
  {{- end }}
  advanced:
    # Otherwise an idle pool that stops using KEDA stays at zero replicas, from which no CPU autoscaler scales
    # up.
    restoreToOriginalReplicaCount: true
    horizontalPodAutoscalerConfig:
      behavior:
        # A stage submits all its tasks at once, so the pool scales up in one step.
        scaleUp:
          policies: [{ type: Pods, value: {{ .maxReplicas }}, periodSeconds: 15 }]
        scaleDown:
          stabilizationWindowSeconds: {{ $.Values.autoscaling.idleSeconds }}
  triggers:
    # Targets one thread per queued or running task. The count comes from Postgres, so it needs no NATS
    # consumer.
    - type: metrics-api
      metricType: AverageValue
      metadata:
        url: http://{{ $release }}-backlog.{{ $.Release.Namespace }}.svc:7413/backlog
        valueLocation: {{ $name }}
        targetValue: {{ include "metafactor.threads" . | quote }}
{{- else if eq .scaling "cpu" }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "metafactor.metadata" (list $ $name) | nindent 2 }}
  annotations:
    # Helm creates a replacement ScaledObject before it removes this HPA, and KEDA would otherwise reject it.
    validations.keda.sh/hpa-ownership: "false"
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: {{ $release }}-{{ $name }} }
  minReplicas: {{ max 1 .minReplicas }}
  maxReplicas: {{ .maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: {{ $.Values.autoscaling.cpuPercent }} }
  behavior:
    scaleDown:
      stabilizationWindowSeconds: {{ $.Values.autoscaling.idleSeconds }}
{{- end }}
{{- end }}
