"""XCSF: rules whose conditions are boxes, and whose predictions are lines (Wilson, 2002)."""
