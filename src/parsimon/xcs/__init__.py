"""Single-step XCS, after Butz and Wilson's "An algorithmic description of XCS"."""
