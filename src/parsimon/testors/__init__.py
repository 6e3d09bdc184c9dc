"""Typical testors, also called reducts and minimal hitting sets."""
