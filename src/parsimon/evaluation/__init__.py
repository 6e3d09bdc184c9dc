"""Folds, cross-validation, and scores with intervals. A learner is passed in as a function."""
