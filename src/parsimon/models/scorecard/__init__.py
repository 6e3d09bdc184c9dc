"""Whole points for each term, and a scale from their total to a probability."""
