"""What every IF-THEN rule shares, whether it names a class or gives a formula."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

from parsimon.errors import InputError
from parsimon.models.conditions import Condition, Mask, condition_text, matches
from parsimon.models.editing import checked_condition
from parsimon.models.json_data import JsonDict
from parsimon.models.model import Model
from parsimon.wording import quoted


@dataclass(frozen=True)
class BaseRule(ABC):
    """IF every test passes THEN the outcome. With no test, it is the ELSE rule."""

    tests: Condition
    coverage: int = field(default=0, kw_only=True)
    """The training rows on which it has a say."""

    @property
    @abstractmethod
    def outcome(self) -> str:
        """What follows THEN."""

    @property
    @abstractmethod
    def _figures(self) -> list[str]:
        """How well it does, in words."""

    @cached_property
    def text(self) -> str:
        start = f"IF {condition_text(self.tests)} THEN" if self.tests else "ELSE"
        return f"{start} {self.outcome}"

    def __str__(self) -> str:
        return f"{self.text}  ({', '.join([f'coverage {self.coverage:,}', *self._figures])})"

    def matches(self, X: Any) -> Mask:
        """Whether each row passes every test, whatever other rules say. Columns go by name."""
        return matches(self.tests, X)

    def record(self) -> JsonDict:
        """The rule as `--json` and `to_frame` give it."""
        return {"text": self.text, "tests": list(map(str, self.tests))}

    @classmethod
    def given(cls, rule: Any, model: Model) -> Self:
        """A rule on the columns of `model`, from one that an expert has changed or typed."""
        if isinstance(rule, str):
            printed = {part.text: part for part in model.parts}
            rule = printed.get(rule) or cls._parsed(rule, model)
        if not isinstance(rule, cls):
            raise InputError(
                f"A rule must be one of `rules_`, changed or not, or text; got {rule!r}."
            )
        return rule._checked(checked_condition(rule.tests, model), model)

    @classmethod
    def _parsed(cls, text: str, model: Model) -> Self:
        start, form = cls._outcome_form(model)
        pattern = rf"(?:IF\s+(.+)\s+THEN|ELSE)\s+{start}(.+)"
        found = re.fullmatch(pattern, text.strip(), re.IGNORECASE | re.DOTALL)
        if not found:
            raise InputError(
                f"{quoted(text)} is no rule. Write IF tests THEN {form}, or ELSE {form}."
            )
        return cls._with_outcome(checked_condition(found[1] or "", model), found[2], model)

    @classmethod
    @abstractmethod
    def _outcome_form(cls, model: Model) -> tuple[str, str]:
        """A pattern for the words that start every outcome, and an outcome as help shows it."""

    @classmethod
    @abstractmethod
    def _with_outcome(cls, tests: Condition, text: str, model: Model) -> Self:
        """`text` is what follows those words."""

    @abstractmethod
    def _checked(self, tests: Condition, model: Any) -> Self:
        """With these tests, an outcome that `model` can give, and no figures."""
