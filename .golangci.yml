version: "2"
run:
  build-tags: [bench]
linters:
  default: standard
  enable:
    - bodyclose
    - containedctx
    - copyloopvar
    - errorlint
    - exhaustive
    - gocritic
    - gosec
    - intrange
    - misspell
    - modernize
    - nilerr
    - noctx
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    gosec:
      # These flag every file and address that an operator names, which is our job.
      excludes: [G304, G703, G704]
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
    rules:
      # Tests start programs, make up secrets and draw seeded numbers on purpose.
      - path: (^test/|_test\.go$)
        linters: [gosec, noctx]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/tagprobe/tagprobe]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
