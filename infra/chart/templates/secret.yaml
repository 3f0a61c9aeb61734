{{- $found := (lookup "v1" "Secret" .Release.Namespace (include "metafactor.secret" .)).data | default dict }}
{{- if regexMatch `[,\n]` (get $found "worker" | b64dec | trim) }}
  {{- fail (printf "The key worker of the Secret %s contains a list. Workers send the value verbatim, so set one token." (include "metafactor.secret" .)) }}
{{- end }}
{{- if not .Values.existingSecret }}
{{- /* With a cluster connection, `lookup` returns a list object even if it has no items. */}}
{{- if not (or $found (lookup "v1" "Secret" .Release.Namespace "")) }}
  {{- fail "Without a cluster connection, each rendering would replace the tokens and the database's password. Set existingSecret, or pass --dry-run=server." }}
{{- end }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "metafactor.metadata" (list $ "") | nindent 2 }}
  annotations:
    # The database's volume persists after an uninstall, and needs the same password.
    helm.sh/resource-policy: keep
data:
  {{- range list "read" "write" "worker" "postgres" "nats" }}
  {{ . }}: {{ get $found . | default (randAlphaNum 40 | b64enc) | quote }}
  {{- end }}
{{- else if $found }}
  {{- $passwords := compact (list (ternary "postgres" "" (empty .Values.postgres.urlSecret)) (ternary "nats" "" (empty .Values.nats.url))) }}
  {{- range concat (list "read" "write" "worker") $passwords }}
    {{- if not (get $found .) }}
      {{- fail (printf "The Secret %s has no key %s." $.Values.existingSecret .) }}
    {{- end }}
    {{- /* The server and its clients would parse these characters differently. */}}
    {{- if and (has . $passwords) (regexMatch `[\s"\\]` (get $found . | b64dec)) }}
      {{- fail (printf "The key %s of the Secret %s contains a line break, a space, a quotation mark or a backslash. Create it with --from-literal." . $.Values.existingSecret) }}
    {{- end }}
  {{- end }}
{{- end }}
