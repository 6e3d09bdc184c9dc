"""Problems in which each action earns its whole reward at once."""
