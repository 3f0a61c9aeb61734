{{- with .Values.postgres }}
{{- if not .urlSecret }}
{{- $component := list $ "postgres" }}
apiVersion: v1
kind: Service
metadata:
  {{- include "metafactor.metadata" $component | nindent 2 }}
spec:
  selector:
    {{- include "metafactor.selector" $component | nindent 4 }}
  ports:
    - { name: postgres, port: 5432, targetPort: postgres }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "metafactor.metadata" $component | nindent 2 }}
spec:
  serviceName: {{ include "metafactor.name" $ }}-postgres
  replicas: 1
  selector:
    matchLabels:
      {{- include "metafactor.selector" $component | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "metafactor.selector" $component | nindent 8 }}
    spec:
      {{- include "metafactor.confinedPod" 999 | nindent 6 }}
      {{- include "metafactor.placement" (list $ .) | indent 6 }}
      containers:
        - name: postgres
          image: {{ quote .image }}
          # Statements and their parameters are never logged, since they contain patient data.
          args: [postgres, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
          env:
            - { name: POSTGRES_USER, value: metafactor }
            - { name: POSTGRES_DB, value: postgres }
            {{- include "metafactor.fromSecret" (list "POSTGRES_PASSWORD" (include "metafactor.secret" $) "postgres") | nindent 12 }}
            # Postgres must own its data directory, and root owns the volume's mount point.
            - { name: PGDATA, value: /var/lib/postgresql/data/pgdata }
          ports:
            - { name: postgres, containerPort: 5432 }
          readinessProbe:
            # Probes over TCP, since the temporary server that initializes the database listens only on a Unix
            # socket.
            exec: { command: [pg_isready, --host=127.0.0.1, --username=metafactor, --dbname=postgres] }
            timeoutSeconds: 5
            periodSeconds: 5
          resources: {{ toJson .resources }}
          {{- include "metafactor.confinedContainer" . | nindent 10 }}
          volumeMounts:
            - { name: data, mountPath: /var/lib/postgresql/data }
            - { name: socket, mountPath: /var/run/postgresql }
            - { name: tmp, mountPath: /tmp }
            - { name: shm, mountPath: /dev/shm }
      volumes:
        - { name: socket, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
        - { name: shm, emptyDir: { medium: Memory, sizeLimit: 256Mi } }
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: { storage: {{ .size }} }
{{- end }}
{{- end }}
