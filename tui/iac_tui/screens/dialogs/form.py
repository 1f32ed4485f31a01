"""A form is a dialog of several fields, in which keys that are typed ahead reach the right one."""

import asyncio
from abc import abstractmethod
from typing import ClassVar, TypeVar

from textual.binding import Binding, BindingType

from iac_tui.screens.dialogs.dialog import Dialog

T = TypeVar("T")


class Form(Dialog[T]):
    """Textual routes each key as it arrives, and only a priority binding acts before the next."""

    AUTO_FOCUS = "Input"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "leave_field(True)", priority=True),
        Binding("tab", "leave_field(False)", priority=True),
    ]

    @abstractmethod
    def leave_field(self, submitted: bool) -> None:
        """Answers Enter, which submits, or Tab."""

    async def action_leave_field(self, submitted: bool) -> None:
        """Waits until what was typed before has reached the field, and the form has heard of it."""
        for node in self.focused.ancestors_with_self if self.focused else ():
            caught_up = asyncio.Event()
            if node is not self.app and node.call_later(caught_up.set):
                await caught_up.wait()
        self.leave_field(submitted)
