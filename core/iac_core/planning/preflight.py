"""Refuses what can be refused before the graph is walked."""

from collections.abc import Mapping

from msgspec.structs import replace

from iac_core.addresses.resources import InstanceAddress
from iac_core.config.imports import imported_block
from iac_core.config.tree import Configuration
from iac_core.diagnostics import Code, Diagnostics
from iac_core.plans.model import PlanMode, PlanOptions
from iac_core.state.model import State


def check_options(options: PlanOptions, diagnostics: Diagnostics) -> None:
    if options.mode is PlanMode.REFRESH_ONLY and not (options.refresh or options.invoke):
        diagnostics.error("Incompatible options", "-refresh-only with -refresh=false does nothing.")
    if options.invoke and (options.mode is not PlanMode.REFRESH_ONLY or options.replace):
        detail = "-invoke changes no resource, so it cannot go with -destroy or -replace."
        diagnostics.error("Incompatible options", detail)
    elif options.invoke and (options.targets or options.excludes):
        diagnostics.error("Incompatible options", "-invoke cannot go with -target or -exclude.")
    elif options.replace and options.mode is not PlanMode.NORMAL:
        diagnostics.error("Incompatible options", f"-replace cannot go with -{options.mode.value}.")
    if options.targets or options.excludes:
        diagnostics.warning(
            "This plan is partial",
            "It leaves out part of the configuration, so other changes may still be due. Plan "
            "again afterwards, with nothing targeted or held back.",
        )


def hold_back_moves(
    options: PlanOptions, origins: dict[InstanceAddress, InstanceAddress], state: State
) -> None:
    """Undoes each move that has both its ends excluded."""
    held = {
        new: old
        for new, old in origins.items()
        if all(any(target.contains(end) for target in options.excludes) for end in (new, old))
    }
    if not held:
        return
    objects = {
        replace(a, instance=held.get(a.instance, a.instance)): o for a, o in state.objects.items()
    }
    if len(objects) == len(state.objects):
        state.objects = objects
        for new in held:
            del origins[new]


def check_targeted_moves(
    options: PlanOptions,
    origins: Mapping[InstanceAddress, InstanceAddress],
    diagnostics: Diagnostics,
) -> None:
    """Refuses a move with an end that is left out, since a move rewrites the state."""
    left_out = [
        str(end)
        for move in origins.items()
        for end in move
        if options.targets and not any(target.contains(end) for target in options.targets)
    ]
    held = [
        str(end)
        for move in origins.items()
        for end in move
        if any(target.contains(end) for target in options.excludes)
    ]
    if left_out or held:
        diagnostics.error(
            "Moved instances are left out",
            "A plan must include both addresses of each move: "
            f"{', '.join(sorted(left_out + held))}. Target them too, or stop excluding them.",
        )


def check_imports(configuration: Configuration, diagnostics: Diagnostics) -> None:
    for block in configuration.root.module.imports:
        target = imported_block(block)
        if configuration.resource(target) is None:
            remedy = "" if target.path else ", or have it written with -generate-config-out"
            diagnostics.error(
                "Import target does not exist",
                f"The configuration has no resource {target}. Add its block{remedy}.",
                block.to_range,
                code=Code.NO_IMPORT_TARGET,
            )


def check_provider_keys(configuration: Configuration, diagnostics: Diagnostics) -> None:
    """Refuses, as OpenTofu does, a provider's `for_each` that refers to a resource."""
    remedy = "Unlike OpenTofu, plan, apply, destroy and test accept this with -allow-deferral."
    for block in configuration.provider_blocks.values():
        diagnostics.extend(replace(d, detail=f"{d.detail} {remedy}") for d in block.not_static)
