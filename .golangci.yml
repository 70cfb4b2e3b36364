version: "2"
linters:
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, intrange, misspell, nolintlint, revive, unconvert, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
  settings:
    errcheck:
      exclude-functions:
        - crypto/rand.Read # it never fails
        - (*bufio.Writer).WriteString # Flush reports it
    staticcheck:
      # The defaults, less QF1008: naming an embedded field says which Author is meant.
      checks: [all, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022, -QF1008]
    revive:
      enable-default-rules: true
    # Imports point down this list only: testnet, cmd, node, sync and sandbox, trust, ledger, ontology.
    depguard:
      rules:
        ontology:
          files: ["${config-path}/ontology/**"]
          deny:
            - {pkg: kith/ledger, desc: imports point down}
            - {pkg: kith/trust, desc: imports point down}
        ontology-does-no-io:
          files: ["${config-path}/ontology/**", "!$test"]
          deny:
            - {pkg: os, desc: ontology does no I/O}
            - {pkg: net$, desc: ontology does no I/O}
            - {pkg: net/http, desc: ontology does no I/O}
        ledger:
          files: ["${config-path}/ledger/**"]
          deny:
            - {pkg: kith/trust, desc: who may sign is not the ledger's question}
        below-sync:
          files: ["${config-path}/ontology/**", "${config-path}/ledger/**", "${config-path}/trust/**", "${config-path}/sandbox/**"]
          deny:
            - {pkg: kith/sync, desc: only node and the ways in reach the network}
        below-sandbox:
          files: ["${config-path}/ontology/**", "${config-path}/ledger/**", "${config-path}/trust/**", "${config-path}/sync/**"]
          deny:
            - {pkg: kith/sandbox, desc: only node and the ways in reach the sandbox}
        below-node:
          files: ["${config-path}/ontology/**", "${config-path}/ledger/**", "${config-path}/trust/**", "${config-path}/sandbox/**", "${config-path}/sync/**"]
          deny:
            - {pkg: kith/node, desc: imports point down}
        below-cmd:
          files: ["!${config-path}/cmd/**", "!${config-path}/testnet/**"]
          deny:
            - {pkg: kith/cmd, desc: imports point down}
        below-testnet:
          files: ["!${config-path}/testnet/**"]
          deny:
            - {pkg: kith/testnet, desc: imports point down}
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
