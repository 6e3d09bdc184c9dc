"""An agent's policy as a short list of rules.

The list learns the agent's choices as a table of classes. It is then played, and the agent labels
the states that it strayed into for the next round (DAgger). States count by how much the choice
matters there (Bastani, Pu and Solar-Lezama's VIPER).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parsimon.data.table import NominalColumn, Table
from parsimon.learners.rule_list.training import learn_rule_list
from parsimon.models.conditions import AnyTest, Interval, membership
from parsimon.models.rules.rule import Rule
from parsimon.wording import counted, number_text
from parsimon.xcs.agents.episodes import Choice, Player, enough
from parsimon.xcs.agents.learning import ReplayLearner
from parsimon.xcs.agents.spaces import Feature, Spaces

MOST_RULES = 8

_ROUNDS, _ROWS, _TRIALS = 8, 4000, 4000
_STEPS_A_ROUND, _FEWEST_EPISODES = 8000, 10


@dataclass(frozen=True)
class Policy:
    """The first rule that matches decides. Each rule's `label` is the name of an action."""

    rules: tuple[Rule, ...]
    spaces: Spaces
    mean_return: float | None = None
    """What the list itself earns, over `episodes` new ones; None if it was not played."""
    episodes: int = 0
    notices: Sequence[str] = ()

    def __str__(self) -> str:
        return "\n".join([*(rule.text for rule in self.rules), self.earnings_text])

    @property
    def earnings_text(self) -> str:
        if self.mean_return is None:
            return "This list has not been played. Give an environment to see what it earns."
        episodes = counted(self.episodes, "new episode")
        earned = f"This list earns a mean return of {self.mean_return:.4g} over {episodes}."
        return " ".join([earned, *self.notices])

    def act(self, observation: Any) -> int:
        return self.spaces.first_action + self.choose(self.spaces.numbers(observation))

    def choose(self, numbers: list[float]) -> int:
        """The code of the action."""
        values = {each.name: x for each, x in zip(self.spaces.features, numbers, strict=True)}
        matching = (r for r in self.rules if all(_passes(t, values[t.feature]) for t in r.tests))
        return self.spaces.actions.index(next(matching).label)


def _passes(test: AnyTest, value: float) -> bool:
    if isinstance(test, Interval):
        return test.low < value <= test.high or (test.missing and value != value)
    text = number_text(value)
    return text in test.categories or (test.missing and text not in test.others)


def distilled(
    learner: ReplayLearner, player: Player | None, max_rules: int, episodes: int, seed: int
) -> Policy:
    """Without a `player`, the list is learnt from the remembered steps alone."""
    random = np.random.default_rng(seed)
    if player is None:
        return _imitation(learner, learner.memory.observations, max_rules, random)
    offers = list(_rounds(learner, player, max_rules, random))
    _, best = max(offers, key=lambda each: (each[0], -len(each[1].rules)))
    return Policy(best.rules, best.spaces, *player.earnings(best.choose, seed, episodes))


def _rounds(
    learner: ReplayLearner, player: Player, max_rules: int, random: np.random.Generator
) -> Iterator[tuple[float, Policy]]:
    """Lists with their returns, until one does as well as the agent."""
    to_match, seen = _played(player, learner.best_action, random)
    for _ in range(_ROUNDS):
        policy = _imitation(learner, np.array(seen), max_rules, random)
        earned, visited = _played(player, policy.choose, random)
        yield earned, policy
        if earned >= to_match:
            return
        seen += visited


def _played(
    player: Player, choose: Choice, random: np.random.Generator
) -> tuple[float, list[list[float]]]:
    """The mean return of some episodes, and all that was observed in them."""
    episodes = player.episodes(choose, int(random.integers(1 << 31)))
    played = list(enough(episodes, _FEWEST_EPISODES, _STEPS_A_ROUND))
    return fmean(e.total for e in played), [seen for e in played for seen in e.observations]


def _imitation(
    learner: ReplayLearner, seen: NDArray[Any], max_rules: int, random: np.random.Generator
) -> Policy:
    spaces, payoffs = learner.spaces, learner.payoffs_of_each(seen)
    if spaces.numbered:
        return _lookup(learner, seen)
    stakes = np.ptp(payoffs, axis=1) + 1e-12
    rows = random.choice(len(seen), _ROWS, p=stakes / stakes.sum())
    used, codes = np.unique(payoffs[rows].argmax(axis=1), return_inverse=True)
    names = tuple(spaces.actions[each] for each in used)
    if len(names) == 1:
        return Policy((Rule((), names[0]),), spaces)
    columns = tuple(map(Feature.column, spaces.features, seen[rows].T))
    target = NominalColumn("action", codes.astype(np.int32), names)
    table, seed = Table(columns, target, rows, "the steps"), int(random.integers(1 << 31))
    options: dict[str, Any] = {"max_rules": max_rules, "max_tests": 3, "trials": _TRIALS}
    model = learn_rule_list(table, keep=table.names, random_state=seed, **options)
    return Policy(tuple(Rule(rule.tests, rule.label) for rule in model.parts), spaces)


def _lookup(learner: ReplayLearner, seen: NDArray[Any]) -> Policy:
    """Numbered states need one rule for each action, which lists them."""
    spaces, states = learner.spaces, np.unique(seen, axis=0)
    column = spaces.features[0].column(states[:, 0]).as_categories()
    actions, texts = learner.payoffs_of_each(states).argmax(axis=1), np.array(column.texts())
    *others, commonest = sorted(set(actions.tolist()), key=lambda each: (actions == each).sum())
    rules = [
        Rule((membership(column, texts[actions == each], False),), spaces.actions[each])
        for each in others
    ]
    return Policy((*rules, Rule((), spaces.actions[commonest])), spaces)
