---
ancestor: null
releases:
  1.0.0:
    changes:
      release_summary: The first release. Reports, plans and status records have format 1.
    release_date: "2026-12-25"
