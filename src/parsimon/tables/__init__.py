"""Files and frames to one typed table, and that table to small integers."""
