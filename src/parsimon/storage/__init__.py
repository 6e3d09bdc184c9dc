"""Atomic writes, locks, the place of partial results, and versioned JSON of plain data."""
