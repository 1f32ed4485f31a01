"""This module turns the flags of `-all` into a repository, its chosen roots and their requests."""

import os
from collections.abc import Mapping
from copy import copy

from msgspec.structs import replace

from iac_core.api import PlanRequest, Repository, RootsPlanRequest
from iac_core.diagnostics import did_you_mean, error
from iac_core.plans.model import PlanMode
from iac_tui.cli.flags import UsageError
from iac_tui.cli.invocation import Invocation
from iac_tui.cli.plan_options import address_texts, plan_options
from iac_tui.cli.settings import StateFlag, settings_of
from iac_tui.session.root_selection import RootsChoice as RootsChoice, RootSelection

_FOR_ONE_ROOT = ("state", "state-out", "backup", "from-module")
_ADDRESS_FLAGS = ("target", "exclude", "replace", "invoke")
_NAMING = (*_ADDRESS_FLAGS, "target-file", "exclude-file")


def runtime_limits(invocation: Invocation) -> dict[str, int]:
    """Returns the limits that the flags set, as arguments for `Runtime`."""
    limits = {}
    if given := invocation.arguments.all("roots-at-once"):
        if not given[-1].isdecimal() or not int(given[-1]):
            raise UsageError("-roots-at-once must be a whole number above 0.")
        limits["roots_at_once"] = int(given[-1])
    if most := settings_of(invocation, StateFlag.OWN).parallelism:
        limits["parallelism"] = most
    return limits


def selection_of(invocation: Invocation) -> RootSelection:
    """Refuses the flags that cannot go with several roots."""
    arguments = invocation.arguments
    for flag in _FOR_ONE_ROOT:
        if arguments.all(flag):
            raise UsageError(f"-{flag} is for one root, and cannot go with -all.")
    if arguments.is_off("allow-deferral") and arguments.takes("target"):
        raise UsageError("-all always works in rounds, so -allow-deferral cannot be false.")
    changed = arguments.text("changed") if arguments.all("changed") else None
    return RootSelection(tuple(arguments.all("root")), changed, limits=runtime_limits(invocation))


def choose_roots(invocation: Invocation, answers: Mapping[str, str] = {}) -> RootsChoice:
    """Loads the repository. `answers` are the values that the user has typed for variables."""
    return selection_of(invocation).choose(replace(settings_of(invocation), answers=answers))


def has_addresses(invocation: Invocation) -> bool:
    return any(map(invocation.arguments.all, _NAMING))


def check_not_choosing(invocation: Invocation) -> None:
    """Refuses the flags that would narrow a saved plan."""
    if flag := next(filter(invocation.arguments.all, ("root", "changed", *_NAMING)), None):
        raise UsageError(f"-{flag} is for planning, and a saved plan is applied as it is.")


def roots_request(
    invocation: Invocation, choice: RootsChoice, mode: PlanMode = PlanMode.NORMAL
) -> RootsPlanRequest:
    """Gives each root the addresses that name it. `-target` and `-invoke` leave out all others."""
    given: dict[str, list[tuple[str, str]]] = {name: [] for name in choice.names}
    texts = {flag: list(address_texts(invocation, flag)) for flag in _ADDRESS_FLAGS}
    if texts["target"] and texts["exclude"]:
        raise UsageError("-target and -exclude cannot go together.")
    if len(texts["invoke"]) > 1:
        raise UsageError("-invoke can be given only once.")
    if texts["invoke"] and (texts["target"] or texts["exclude"]):
        raise UsageError("-invoke cannot go with -target or -exclude.")
    if named := texts["target"] or texts["invoke"]:
        targeted = {split_address(text, choice.repository)[0] for text in named}
        given = {name: [] for name in choice.names if name in targeted}
    for flag in _ADDRESS_FLAGS:
        for text in texts[flag]:
            name, address = split_address(text, choice.repository)
            if name in given:
                given[name].append((flag, address))
            elif flag != "exclude":
                raise error("Root is not selected", f'-{flag} names "{name}", which is left out.')
    common = [e for e in invocation.arguments.given if e[0].removesuffix("-file") not in texts]
    requests = {}
    for name, addresses in given.items():
        arguments = copy(invocation.arguments)
        arguments.given = common + addresses
        options = plan_options(invocation._replace(arguments=arguments), mode)
        generated = arguments.text("generate-config-out")
        requests[name] = PlanRequest(replace(options, allow_deferral=True), generated)
    return RootsPlanRequest(requests)


def split_address(text: str, repository: Repository) -> tuple[str, str]:
    """Splits `ROOT:ADDRESS`. Both a root's name and an instance's key may hold a colon."""
    for at in reversed([at for at, character in enumerate(text) if character == ":"]):
        for name in (text[:at], os.path.normpath(text[:at]) if at else ""):
            if name in repository.roots:
                return name, text[at + 1 :]
    name, colon, _ = text.partition("[")[0].partition(":")
    if not colon:
        example = f"{next(iter(repository.roots), 'ROOT')}:{text}"
        raise UsageError(f"With -all, an address starts with its root, as in {example}.")
    hint = did_you_mean(name, repository.roots) or ' "iac-tui roots" lists them.'
    raise error("No such root", f'There is no root "{name}".{hint}')
