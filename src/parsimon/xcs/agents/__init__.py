"""Multi-step XCS on the environments of Gymnasium, or on any that has the same interface."""
