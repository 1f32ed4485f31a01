"""This module turns the flags of `-all` into a repository, its chosen roots and their requests."""

import os
from collections.abc import Mapping
from copy import copy
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from iac_core import api
from iac_core.api import PlanRequest, Repository, RootsPlanRequest, Settings, VariableFlag
from iac_core.diagnostics import did_you_mean, error
from iac_core.plans.model import PlanMode
from iac_tui.cli.flags import UsageError
from iac_tui.cli.invocation import Invocation
from iac_tui.cli.plan_options import address_texts, plan_options
from iac_tui.cli.settings import StateFlag, settings_of

_FOR_ONE_ROOT = ("state", "state-out", "backup", "from-module")
_ADDRESS_FLAGS = ("target", "exclude", "replace", "invoke")


class RootsChoice(Struct, frozen=True):
    """Holds what the flags choose, for plain output and for the app alike."""

    repository: Repository
    names: tuple[str, ...]
    settings: Settings
    """These settings go to every root."""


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


def choose_roots(invocation: Invocation, answers: Mapping[str, str] = {}) -> RootsChoice:
    """Loads the repository. `answers` are the values that the user has typed for variables."""
    arguments, folder = invocation.arguments, Path(invocation.folder)
    for flag in _FOR_ONE_ROOT:
        if arguments.all(flag):
            raise UsageError(f"-{flag} is for one root, and cannot go with -all.")
    if arguments.is_off("allow-deferral") and arguments.takes("target"):
        raise UsageError("-all always works in rounds, so -allow-deferral cannot be false.")
    settings = settings_of(invocation)
    flags = [
        VariableFlag(True, str(folder / f.text)) if f.is_file else f for f in settings.variables
    ]
    typed = [VariableFlag(False, f"{name}={text}") for name, text in answers.items()]
    repository = api.load_repository(api.top_for_command(folder), invocation.environ, typed + flags)
    names = api.select_roots(
        repository,
        invocation.environ,
        patterns=arguments.all("root"),
        changed_since=arguments.text("changed") if arguments.all("changed") else None,
        within=folder,
    )
    return RootsChoice(
        repository, names, replace(settings, variables=tuple(flags), answers=answers)
    )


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
