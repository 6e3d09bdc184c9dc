"""XCS on a table, and the compaction of its population to a short list."""
