{{- $authorities := dict "postgres" .Values.postgres.caSecret "s3" .Values.matrices.s3.caSecret }}
{{- range $name, $service := include "metafactor.services" . | fromJson }}
{{- $component := list $ $name }}
{{- $isGateway := eq $name "gateway" }}
{{- $listens := has $name (list "gateway" "projection") }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "metafactor.metadata" $component | nindent 2 }}
spec:
  {{- if eq .scaling "fixed" }}
  replicas: {{ .replicas }}
  {{- end }}
  strategy:
    type: RollingUpdate
    {{- if not $listens }}
    # Old workers receive no tasks from new gateways, and must release their resources on a full cluster.
    rollingUpdate: { maxSurge: 0, maxUnavailable: 100% }
    {{- else if and $isGateway (not (include "metafactor.sharesMatrices" $)) }}
    # The new pod cannot mount the volume until the old pod has terminated.
    rollingUpdate: { maxSurge: 0, maxUnavailable: 1 }
    {{- else }}
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
    {{- end }}
  selector:
    matchLabels:
      {{- include "metafactor.selector" $component | nindent 6 }}
  template:
    metadata:
      labels: {{ merge (include "metafactor.selector" $component | fromYaml) .podLabels | toJson }}
      {{- with .podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      {{- include "metafactor.confinedPod" 1000 | nindent 6 }}
      {{- include "metafactor.placement" (list $ .) | indent 6 }}
      {{- if and $isGateway (not .topologySpreadConstraints) }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "metafactor.selector" $component | nindent 14 }}
      {{- end }}
      # The extra 20 s cover the preStop delay, requeuing tasks and flushing traces.
      terminationGracePeriodSeconds: {{ add .drainSeconds 20 }}
      containers:
        - name: {{ $name }}
          image: {{ printf "%s:%s" $.Values.image.repository ($.Values.image.tag | default $.Chart.AppVersion) | quote }}
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          command: [node, /app/dist/services/{{ $name }}.js]
          env:
            {{- include "metafactor.environment" (list $ $name $service) | nindent 12 }}
          ports:
            - { name: operations, containerPort: 7413 }
            {{- if $listens }}
            - { name: grpc, containerPort: {{ ternary 7410 7411 $isGateway }} }
            {{- end }}
            {{- if $isGateway }}
            - { name: http, containerPort: 7412 }
            {{- end }}
          startupProbe:
            httpGet: { path: /live, port: operations }
            periodSeconds: 2
            failureThreshold: 90
          livenessProbe:
            httpGet: { path: /live, port: operations }
            timeoutSeconds: 10
            periodSeconds: 20
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /ready, port: operations }
            timeoutSeconds: 5
            periodSeconds: 5
          {{- if $listens }}
          lifecycle:
            # Waits until the Service has stopped routing new connections to this pod.
            preStop:
              sleep: { seconds: 3 }
          {{- end }}
          resources: {{ toJson .resources }}
          {{- include "metafactor.confinedContainer" . | nindent 10 }}
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            {{- if $isGateway }}
            - { name: data, mountPath: /data }
            {{- range $server, $secret := $authorities }}
            {{- if $secret }}
            - { name: {{ $server }}-ca, mountPath: /etc/metafactor/{{ $server }}, readOnly: true }
            {{- end }}
            {{- end }}
            {{- end }}
      volumes:
        - { name: tmp, emptyDir: {} }
        {{- if $isGateway }}
        - name: data
          {{- if $.Values.matrices.s3.bucketUrl }}
          emptyDir: {}
          {{- else }}
          persistentVolumeClaim:
            claimName: {{ $.Values.matrices.volume.existingClaim | default (printf "%s-matrices" (include "metafactor.name" $)) | quote }}
          {{- end }}
        {{- range $server, $secret := $authorities }}
        {{- if $secret }}
        - name: {{ $server }}-ca
          secret:
            secretName: {{ quote $secret }}
            items: [{ key: ca.crt, path: ca.crt }]
        {{- end }}
        {{- end }}
        {{- end }}
{{- if and $isGateway (include "metafactor.sharesMatrices" $) }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "metafactor.metadata" $component | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "metafactor.selector" $component | nindent 6 }}
{{- end }}
{{- end }}
