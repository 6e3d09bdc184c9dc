"""The smallest or cheapest feature sets, found by branch and bound without listing the rest."""
