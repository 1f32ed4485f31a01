"""A repository of roots on one scripted provider, driven through the API."""

import os

from iac_core.api import (
    InitRequest,
    PlanRequest,
    RootsPlanRequest,
    Runtime,
    Settings,
    load_repository,
)
from iac_core.plans.model import PlanOptions
from tests.support.bench import actions
from tests.support.folders import write
from tests.support.repositories import LOCAL, reading
from tests.support.scripted import Scripted


def output(name, value, *lines):
    return "\n".join([f'output "{name}" {{', f"value = {value}", *lines, "}\n"])


def from_root(name, wanted):
    return f"data.terraform_remote_state.{name}.outputs.{wanted}"


def endings(results):
    """Gives each root's ending, with the root that blocked it."""
    results = getattr(results, "roots", results)
    return {name: f"{r.ending.value} {r.blocked_by}".strip() for name, r in results.items()}


def actions_by_root(plan):
    """Gives the actions on managed objects, for the roots that have any."""
    found = {
        name: {at: action for at, action in actions(own).items() if not at.startswith("data.")}
        for name, own in plan.plans.items()
    }
    return {name: own for name, own in found.items() if own}


class ManyRoots:
    def __init__(self, folder):
        self.top = folder / "repository"
        self.world = Scripted(folder / "provider")
        self.runtime = Runtime()

    def write(self, name, *blocks, reads=()):
        sources = "".join(reading(other, f"../{other}") for other in reads)
        write(self.top, {f"{name}/main.tf": LOCAL + sources + "".join(blocks)})

    def open(self, **settings):
        environ = dict(os.environ)
        repository = load_repository(self.top, environ, ())
        roots = self.runtime.open_roots(repository, Settings(self.top, environ, **settings))
        started = roots.init(repository.roots, InitRequest((str(self.world.plugin_dir),))).result()
        assert set(endings(started).values()) == {"done"}, started
        return roots

    def request(self, roots, only=None, **options):
        asked = PlanRequest(PlanOptions(allow_deferral=True, **options))
        return RootsPlanRequest(dict.fromkeys(only or roots.repository.roots, asked))

    def plan(self, only=None, **options):
        self.roots = self.open()
        return self.roots.plan(self.request(self.roots, only, **options)).result()

    def apply(self, plan):
        return self.roots.apply(plan).result()

    def converge(self, **options):
        """Applies every round, and gives their plans."""
        self.roots = self.open()
        request, plans = self.request(self.roots, **options), []
        while request.roots:
            plan = self.roots.plan(request).result()
            assert not plan.errored, [plan.diagnostics(name) for name in plan.roots]
            results = self.apply(plan)
            assert not any(r.ending.value == "failed" for r in results.values()), results
            plans.append(plan)
            request = request.next_round(plan)
        return plans
