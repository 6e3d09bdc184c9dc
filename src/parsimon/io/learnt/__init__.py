"""Columns as a model learns and stores them, and new rows made like those."""
