paths:
  .github/workflows/release.yml:
    # GitHub documents this key, and actionlint 1.7.12 does not know it yet. A Go test checks its value.
    ignore: ['unexpected key "queue" for "concurrency" section']
