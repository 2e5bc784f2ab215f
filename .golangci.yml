version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - misspell
    - modernize
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    revive:
      rules:
        - name: context-as-argument
        - name: error-strings
        - name: exported
        - name: indent-error-flow
        - name: package-comments
        - name: superfluous-else
        - name: unused-parameter
        - name: var-naming
  exclusions:
    generated: strict
    presets:
      - std-error-handling

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
