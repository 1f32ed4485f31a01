"""`init -all`, `validate -all` and `test -all`, in which no root waits for another."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeAlias

from msgspec.structs import replace

from iac_core import operations
from iac_core.diagnostics import Diagnostic
from iac_core.moduletest.results import SuiteResult, Verdict
from iac_core.operations.requests import InitRequest, SuiteRequest
from iac_core.operations.roots.schedule import RootsContext, in_order
from iac_core.plans.roots import RootResult

_Found: TypeAlias = tuple[Diagnostic, ...]
_BUSY_ROOTS = 6


def busy_at_once(context: RootsContext) -> int:
    """Planning keeps the processors busy, so more roots at once would only take more memory."""
    return min(context.roots_at_once, max(_BUSY_ROOTS, os.cpu_count() or 1))


def _has_errors(found: _Found) -> bool:
    return any(each.is_error for each in found)


async def init_roots(
    context: RootsContext, names: Iterable[str], request: InitRequest
) -> dict[str, RootResult[_Found]]:
    roots, waits = context.repository.roots, {}
    last_in_folder: dict[Path, str] = {}
    for name in names:
        # The roots of one folder share its lock file.
        folder = roots[name].folder
        waits[name] = [last_in_folder[folder]] if folder in last_in_folder else []
        last_in_folder[folder] = name

    async def init(name: str) -> _Found:
        given = (*roots[name].backend_config, *request.backend_config)
        # A workspace that only the environment selects may be a typing mistake.
        is_declared = "TF_WORKSPACE" in roots[name].environment
        ask = request.confirm
        own = replace(
            request,
            confirm=(lambda question: ask(f'In the root "{name}": {question}')) if ask else None,
            backend_config=given if request.backend else (),
            create_workspace=is_declared,
        )
        return await context.perform(name, lambda root: operations.init.init_root(root, own))

    return await in_order(context, waits, init, _has_errors, context.roots_at_once)


async def validate_roots(
    context: RootsContext, names: Iterable[str]
) -> dict[str, RootResult[_Found]]:
    async def validate(name: str) -> _Found:
        return await context.perform(name, operations.validate.validate_root, providers=True)

    waits = dict.fromkeys(names, ())
    return await in_order(context, waits, validate, _has_errors, busy_at_once(context))


async def test_roots(
    context: RootsContext, requests: Mapping[str, SuiteRequest]
) -> dict[str, RootResult[SuiteResult]]:
    async def test(name: str) -> SuiteResult:
        return await context.perform(
            name,
            lambda root: operations.test.run_tests(root, requests[name]),
            providers=True,
            repeatable=False,
        )

    waits = dict.fromkeys(requests, ())
    return await in_order(context, waits, test, _has_failed, busy_at_once(context))


def _has_failed(suite: SuiteResult) -> bool:
    return suite.stopped or suite.verdict in (Verdict.FAIL, Verdict.ERROR)
