import pytest

from iac_core.addresses.parsing import parse_attribute
from iac_core.api import InitRequest, PlanRequest, Runtime
from iac_core.plans.model import PlanOptions
from iac_tui.present.plan.why import why_lines
from iac_tui.present.text.lines import plain
from tests.support.app import FILES


class Site:
    """A folder that is applied, edited, and then asked about."""

    def __init__(self, folder):
        self.folder = folder
        self.runtime = Runtime()
        self.root = self.runtime.open(folder)
        self.write(FILES, "providers.tf")

    def run(self, run):
        return run.result()

    def write(self, text, name="main.tf"):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def edit(self, old, new, name="main.tf"):
        text = (self.folder / name).read_text()
        assert old in text
        self.write(text.replace(old, new), name)

    def init(self, text, **options):
        self.write(text)
        assert not [d for d in self.run(self.root.init(InitRequest(**options))) if d.is_error]

    def applied(self, text, **options):
        self.init(text, **options)
        assert not self.run(self.root.apply(self.plan())).failed

    @property
    def record(self):
        return self.folder / ".terraform/iac-tui/history/default/baseline.json"

    def plan(self, **options):
        plan = self.run(self.root.plan(PlanRequest(PlanOptions(**options))))
        assert not plan.errored, plan.diagnostics
        return plan

    def causes(self, **options):
        found = self.run(self.root.causes(self.plan(**options)))
        return {str(address): str(cause) for address, cause in found.items()}

    def why(self, text, **options):
        plan, (target, path) = self.plan(**options), parse_attribute(text)
        (address,) = (c.address for c in plan.changes if target.contains(c.address.instance))
        return self.run(self.root.explain(plan, address, path))

    def told(self, text, **options):
        lines = why_lines(self.why(text, **options), self.root.mask)
        return [plain(each.line) for each in lines]

    def chain(self, text, **options):
        """Gives what is told, without the expressions and values under each step."""
        return [line for line in self.told(text, **options) if not line.startswith("      ")]


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path / "site")
    yield site
    site.runtime.close()
