"""A table with a numeric target to regression rules: XCSF, then compaction."""
