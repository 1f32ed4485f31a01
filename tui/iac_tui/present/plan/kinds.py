"""Each kind of change has a symbol and a word, so that none rests on colour alone."""

from enum import Enum

from iac_core.plans.model import Action, Change
from iac_tui.present.text.lines import Role, Span

LATER = Span("» ", Role.READ)
"""This marks a deferred block, which is no change of this round."""


class Kind(Enum):
    """The kinds stand in order of how much attention they deserve."""

    REPLACE = ("±", "replace", Role.REPLACE)
    DELETE = ("-", "destroy", Role.DELETE)
    UPDATE = ("~", "update", Role.UPDATE)
    CREATE = ("+", "create", Role.CREATE)
    IMPORT = ("←", "import", Role.STATE)
    MOVE = ("→", "move", Role.STATE)
    FORGET = ("○", "forget", Role.STATE)
    STATE_ONLY = ("◐", "state only", Role.STATE)
    READ = ("≤", "read", Role.READ)
    INVOKE = ("►", "invoke", Role.ACCENT)
    NO_OP = (" ", "no change", Role.MUTED)

    def __init__(self, symbol: str, word: str, role: Role) -> None:
        self.symbol = symbol
        self.word = word
        self.role = role
        self.rank = len(type(self).__members__)

    # Enum hashes in Python, and every change is counted and sorted by its kind.
    __hash__ = object.__hash__


_BY_ACTION = {
    Action.NO_OP: Kind.NO_OP,
    Action.CREATE: Kind.CREATE,
    Action.READ: Kind.READ,
    Action.UPDATE: Kind.UPDATE,
    Action.DELETE_THEN_CREATE: Kind.REPLACE,
    Action.CREATE_THEN_DELETE: Kind.REPLACE,
    Action.DELETE: Kind.DELETE,
    Action.FORGET: Kind.FORGET,
    Action.INVOKE: Kind.INVOKE,
    Action.FORGET_THEN_CREATE: Kind.CREATE,
}


def action_kind(action: Action) -> Kind:
    return _BY_ACTION[action]


def kinds_of(change: Change) -> tuple[Kind, ...]:
    """The main kind comes first: an import or a move may go with any action."""
    kind = _BY_ACTION[change.action]
    if change.marks_only and kind is Kind.UPDATE:
        kind = Kind.STATE_ONLY
    own = (kind, Kind.FORGET) if change.action is Action.FORGET_THEN_CREATE else (kind,)
    if not change.importing and not change.moved_from:
        return own
    others = (Kind.IMPORT,) * bool(change.importing) + (Kind.MOVE,) * bool(change.moved_from)
    return others if kind is Kind.NO_OP else (*own, *others)


def kind_of(change: Change) -> Kind:
    return kinds_of(change)[0]
