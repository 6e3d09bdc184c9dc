"""The typed table, and its columns as the small integers that the engines work on."""
