"""Defines where a plan's changes go. No part of it holds a secret."""

from msgspec import Struct


class Checkout(Struct, frozen=True):
    """Describes the git working tree that a plan was made from."""

    branch: str = ""
    """The branch is empty for a detached HEAD."""
    commit: str = ""
    """The commit is empty before the first one."""
    edits: int | None = None
    """This many files have uncommitted edits. It is None if git could not be asked."""


class ProviderPlace(Struct, frozen=True):
    """Says where one provider configuration works."""

    name: str
    """The name is as in `provider = aws.eu`, after the module's address if it has one."""
    facts: dict[str, tuple[str, ...]] = {}
    """Maps `region`, `account` and the like to their values, of which a configured one is first.

    A fact has no values if it matters to this provider and nothing tells it.
    """
    variables: dict[str, tuple[str, ...]] = {}
    """The configuration leaves these facts to the first of these environment variables."""
    is_changing: bool = False
    lost_objects: bool = False
    """The refresh did not find some of its objects, as happens in the wrong account."""


class Destination(Struct, frozen=True):
    root: str = ""
    """This is the root's name in its repository, or else its directory's name."""
    folder: str = ""
    workspace: str = "default"
    state: str = ""
    server: str = ""
    location_id: str = ""
    """This hash tells apart two states that are described alike."""
    checkout: Checkout | None = None
    providers: tuple[ProviderPlace, ...] = ()
    protected: bool = False
    """`iac-tui.toml` asks that whoever approves a plan types the root's name."""
    warnings: tuple[str, ...] = ()
    """Each sentence names a difference from the last apply here, or from the time of planning."""
