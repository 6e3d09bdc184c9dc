"""Problems in which a reward comes only after several actions."""
