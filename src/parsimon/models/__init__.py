"""What was learnt: it predicts, explains, is saved and exported, in plain NumPy."""
