"""This module turns the planning flags into the options of a plan."""

from collections.abc import Iterator
from pathlib import Path

from iac_core import api
from iac_core.addresses.parsing import parse_action, parse_instance, parse_target
from iac_core.addresses.resources import Mode, Target
from iac_core.plans.model import PlanMode, PlanOptions
from iac_tui.cli.flags import UsageError
from iac_tui.cli.invocation import Invocation


def plan_options(invocation: Invocation, mode: PlanMode = PlanMode.NORMAL) -> PlanOptions:
    """Raises `DiagnosticError` for an address that is not one."""
    arguments = invocation.arguments
    if arguments.on("destroy") and arguments.on("refresh-only"):
        raise UsageError("-destroy and -refresh-only cannot go together.")
    invoked = list(map(parse_action, arguments.all("invoke")))
    if len(invoked) > 1:
        raise UsageError("-invoke can be given only once.")
    if arguments.on("destroy"):
        mode = PlanMode.DESTROY
    elif arguments.on("refresh-only") or invoked:
        mode = PlanMode.REFRESH_ONLY
    targets, excludes = (tuple(_targets(invocation, name)) for name in ("target", "exclude"))
    if targets and excludes:
        raise UsageError("-target and -exclude cannot go together.")
    replaced = tuple(map(parse_instance, arguments.all("replace")))
    for address in replaced:
        if address.resource.mode is not Mode.MANAGED:
            raise UsageError(f"-replace is only for managed resources, which {address} is not.")
    may_defer = arguments.takes("allow-deferral") and not arguments.is_off("allow-deferral")
    defers_by_default = may_defer and invocation.wants_app
    return PlanOptions(
        mode,
        not arguments.is_off("refresh"),
        targets,
        excludes,
        replaced,
        invoke=invoked[0] if invoked else None,
        strict_moves=not invocation.wants_app,
        allow_deferral=arguments.on("allow-deferral") or defers_by_default,
    )


def check_saved_options(asked: PlanOptions, saved: PlanOptions) -> None:
    """Refuses a planning flag that is neither at its default nor as the saved plan was made."""
    differences = {
        "invoke": asked.invoke not in (None, saved.invoke),
        asked.mode.value: asked.mode not in (PlanMode.NORMAL, saved.mode),
        "refresh": saved.refresh and not asked.refresh,
        "target": set(asked.targets) not in (set(), set(saved.targets)),
        "exclude": set(asked.excludes) not in (set(), set(saved.excludes)),
        "replace": set(asked.replace) not in (set(), set(saved.replace)),
    }
    if flag := next(filter(differences.get, differences), None):
        raise UsageError(f"-{flag} is for planning, and a saved plan is applied as it is.")


def _targets(invocation: Invocation, flag: str) -> Iterator[Target]:
    return map(parse_target, address_texts(invocation, flag))


def address_texts(invocation: Invocation, flag: str) -> Iterator[str]:
    """Yields the flag's values, and the lines of the files that its `-file` form names."""
    yield from invocation.arguments.all(flag)
    for name in invocation.arguments.all(f"{flag}-file"):
        lines = api.read_source(Path(invocation.folder, name), name).text.splitlines()
        addresses = [line.strip() for line in lines if line.strip()[:1] not in ("", "#")]
        if not addresses and flag == "target":
            raise UsageError(f"{name} names no target, and so would plan everything.")
        yield from addresses
