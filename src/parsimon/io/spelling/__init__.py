"""The ways to write one value: a number, a date, a category or a gap."""
