{{- with .Values.nats }}
{{- if not .url }}
{{- $component := list $ "nats" }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "metafactor.metadata" $component | nindent 2 }}
data:
  nats.conf: {{ $.Files.Get "files/nats.conf" | quote }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "metafactor.metadata" $component | nindent 2 }}
spec:
  selector:
    {{- include "metafactor.selector" $component | nindent 4 }}
  ports:
    - { name: nats, port: 4222, targetPort: nats }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "metafactor.metadata" $component | nindent 2 }}
spec:
  replicas: 1
  # Two concurrent NATS pods would partition the services between them.
  strategy: { type: Recreate }
  selector:
    matchLabels:
      {{- include "metafactor.selector" $component | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "metafactor.selector" $component | nindent 8 }}
    spec:
      {{- include "metafactor.confinedPod" 1000 | nindent 6 }}
      {{- include "metafactor.placement" (list $ .) | indent 6 }}
      containers:
        - name: nats
          image: {{ quote .image }}
          args: [--config, /etc/metafactor/nats.conf]
          env:
            {{- include "metafactor.fromSecret" (list "BARE_TOKEN" (include "metafactor.secret" $) "nats") | nindent 12 }}
            - { name: NATS_TOKEN, value: '"$(BARE_TOKEN)"' }
          ports:
            - { name: nats, containerPort: 4222 }
          readinessProbe:
            # NATS listens only after JetStream has started.
            tcpSocket: { port: nats }
            periodSeconds: 5
          resources: {{ toJson .resources }}
          {{- include "metafactor.confinedContainer" . | nindent 10 }}
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: config, mountPath: /etc/metafactor, readOnly: true }
      volumes:
        # Gateways republish any message that NATS loses, so the volume need not persist.
        - { name: data, emptyDir: {} }
        - name: config
          configMap: { name: {{ include "metafactor.name" $ }}-nats }
{{- end }}
{{- end }}
