---
changes_file: changelog.yaml
changes_format: combined
keep_fragments: false
notesdir: fragments
prelude_section_name: release_summary
prelude_section_title: Release Summary
title: clusterops.teardown
