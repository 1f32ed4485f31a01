"""Lets a test file's provider block be used in a module, which knows nothing of `run`."""

from msgspec import Struct
from msgspec.structs import replace

from iac_core.diagnostics import Diagnostics, Range, collecting
from iac_core.hcl.analysis import free_traversals
from iac_core.hcl.body import Argument, Body, BodySpec, Content
from iac_core.hcl.eval.evaluate import evaluate
from iac_core.hcl.nodes import Literal
from iac_core.moduletest.variables import RunVariables
from iac_core.values.model import UNKNOWN, Value


class SettledBody(Struct, frozen=True, eq=False):
    """Wraps a body so that each argument that the module could not evaluate is a constant."""

    written: Body
    variables: RunVariables

    @property
    def range(self) -> Range:
        return self.written.range

    def content(self, spec: BodySpec, diagnostics: Diagnostics) -> Content:
        return self._content(self.written.content(spec, diagnostics), diagnostics)

    def partial(self, spec: BodySpec, diagnostics: Diagnostics) -> tuple[Content, Body]:
        content, rest = self.written.partial(spec, diagnostics)
        return self._content(content, diagnostics), replace(self, written=rest)

    def just_arguments(self, diagnostics: Diagnostics) -> dict[str, Argument]:
        content = Content(self.written.just_arguments(diagnostics), [])
        return self._content(content, diagnostics).arguments

    def _content(self, content: Content, diagnostics: Diagnostics) -> Content:
        return Content(
            {name: self._settled(each, diagnostics) for name, each in content.arguments.items()},
            [replace(b, body=replace(self, written=b.body)) for b in content.blocks],
        )

    def _settled(self, argument: Argument, diagnostics: Diagnostics) -> Argument:
        expression = argument.expression
        value: Value = UNKNOWN
        with collecting(diagnostics):
            if not self.variables.outside_module(free_traversals(expression)):
                return argument
            value = evaluate(expression, self.variables.context)
        return replace(argument, expression=Literal(expression.range, value))
