"""From raw cells to columns of numbers or of categories."""
