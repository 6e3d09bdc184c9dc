"""Atomic writes, and versioned JSON of plain data."""
