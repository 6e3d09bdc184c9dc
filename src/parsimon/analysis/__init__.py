"""Validation by resampling, and the steps of the report within a time budget."""
