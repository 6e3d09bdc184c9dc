"""Rules that predict a number, each by a linear formula."""
