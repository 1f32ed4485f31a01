"""Defines the steps of an apply."""

from collections.abc import Iterable
from enum import Enum

from msgspec import Struct

from iac_core.addresses.resources import ObjectAddress
from iac_core.evaluation.graph import Node
from iac_core.events import Operation
from iac_core.plans.model import Change


class Task(Enum):
    JOIN = "join"
    EVALUATE = "evaluate"
    CONFIRM = "confirm"
    """A confirming step checks the conditions of an object that does not change."""
    OPERATE = "operate"


class Step(Struct, eq=False):
    task: Task
    node: Node
    waits: list[int]
    change: Change | None = None
    operation: Operation | None = None
    address: ObjectAddress | None = None
    """The step operates on this object. A replacement that creates first deletes a deposed one."""
    deposes: ObjectAddress | None = None
    """A create leaves the object that it replaces at this address."""
    creates_first: bool = False
    """This is the `create_before_destroy` that is stored with the object that the step builds."""
    orders_only: bool = False
    """Such a join passes no failure on to the steps that wait for it."""


class Steps:
    def __init__(self) -> None:
        self.all: list[Step] = []
        self._joins: dict[frozenset[int], int] = {}

    def add(self, step: Step) -> int:
        self.all.append(step)
        return len(self.all) - 1

    def join(self, node: Node, waits: Iterable[int]) -> list[int]:
        """Returns at most one step to wait for in place of all, so edges do not multiply."""
        distinct = frozenset(waits)
        if len(distinct) <= 1:
            return list(distinct)
        if distinct not in self._joins:
            self._joins[distinct] = self.add(Step(Task.JOIN, node, sorted(distinct)))
        return [self._joins[distinct]]
