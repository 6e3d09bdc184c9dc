import numpy as np
import pandas as pd


def mushrooms(rows=400, seed=0):
    """Edible if it smells of almond or anise and weighs at most 3.2. The rest is noise."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "id": [f"M{seed}-{row}" for row in range(rows)],
            "odor": random.choice(["almond", "anise", "foul", "musty"], rows),
            "weight": random.integers(20, 45, rows) / 10,
            "cap": random.choice(np.array(["flat", "bell", None]), rows),
            "height": np.where(random.random(rows) < 0.1, np.nan, random.normal(8, 2, rows)),
        }
    )
    edible = frame["odor"].isin(["almond", "anise"]) & (frame["weight"] <= 3.2)
    return frame, pd.Series(np.where(edible, "edible", "poisonous"), name="kind")
