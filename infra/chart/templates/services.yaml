{{- $protocols := ternary (list "kubernetes.io/h2c" "http") (list "https" "https") (empty .Values.tls.secret) -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "metafactor.metadata" (list $ "gateway") | nindent 2 }}
spec:
  selector:
    {{- include "metafactor.selector" (list $ "gateway") | nindent 4 }}
  ports:
    - { name: grpc, port: 7410, targetPort: grpc, appProtocol: {{ first $protocols }} }
    - { name: http, port: 7412, targetPort: http, appProtocol: {{ last $protocols }} }
---
# Separate from the API's Service, so that exposing the API never exposes the unauthenticated operations port.
apiVersion: v1
kind: Service
metadata:
  {{- include "metafactor.metadata" (list $ "backlog") | nindent 2 }}
spec:
  selector:
    {{- include "metafactor.selector" (list $ "gateway") | nindent 4 }}
  ports:
    - { name: operations, port: 7413, targetPort: operations, appProtocol: http }
---
apiVersion: v1
kind: Service
metadata:
  {{- include "metafactor.metadata" (list $ "projection") | nindent 2 }}
spec:
  selector:
    {{- include "metafactor.selector" (list $ "projection") | nindent 4 }}
  ports:
    - { name: grpc, port: 7411, targetPort: grpc, appProtocol: {{ first $protocols }} }
