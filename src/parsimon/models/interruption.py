"""How a learner hands over its work after Ctrl-C."""

from parsimon.models.model import Model


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with the model so far."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        self.model = model
