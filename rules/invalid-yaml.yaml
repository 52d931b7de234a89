id: invalid-yaml
severity: error
outcome: rejected
summary: The file is not YAML that kubectl can read
why: >-
  kubectl stops at the broken document, so neither it nor the documents after it are applied.
fix: >-
  Mend the syntax at the marked place. The usual causes are a tab, a wrong indent, an unclosed bracket, and a `: `
  inside an unquoted value.
examples:
  failing: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data:
      banner: Warning: closed on Sundays
  passing: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data:
      banner: "Warning: closed on Sundays"
