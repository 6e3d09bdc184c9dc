"""Choose the features that predict."""
