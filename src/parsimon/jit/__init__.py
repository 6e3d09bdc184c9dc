"""What every compiled loop shares: the decorator, and single instructions as functions."""
