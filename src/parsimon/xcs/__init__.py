"""The XCS classifier system, after Butz and Wilson's "An algorithmic description of XCS"."""
