{{- if .Values.preemptibleWorkers }}
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: {{ include "metafactor.priorityClass" . }}
  labels:
    {{- include "metafactor.selector" (list $ "") | nindent 4 }}
# Just below ordinary pods, and above -10, under which the cluster autoscaler adds no node.
value: -1
preemptionPolicy: Never
description: Other pods preempt workers, whose tasks are then requeued.
{{- end }}
