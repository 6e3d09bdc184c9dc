"""Plots and the HTML report, from result objects."""
