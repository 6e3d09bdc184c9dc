"""From a table to a scorecard: stepwise logistic regression on rules and numbers, rounded."""
