"""Two bodies read as one: a block's own, and that of its escape block."""

from msgspec import Struct
from msgspec.structs import replace

from iac_core.diagnostics import Diagnostics, Range
from iac_core.hcl.body import Argument, Body, BodySpec, Content


class Joined(Struct, frozen=True, eq=False):
    first: Body
    second: Body

    @property
    def range(self) -> Range:
        return self.first.range

    def content(self, spec: BodySpec, diagnostics: Diagnostics) -> Content:
        second = self.second.content(replace(spec, required=frozenset()), diagnostics)
        return _join(self.first.content(_lacking(spec, second), diagnostics), second, diagnostics)

    def partial(self, spec: BodySpec, diagnostics: Diagnostics) -> tuple[Content, Body]:
        second, second_rest = self.second.partial(replace(spec, required=frozenset()), diagnostics)
        first, first_rest = self.first.partial(_lacking(spec, second), diagnostics)
        return _join(first, second, diagnostics), Joined(first_rest, second_rest)

    def just_arguments(self, diagnostics: Diagnostics) -> dict[str, Argument]:
        first, second = (
            Content(body.just_arguments(diagnostics), []) for body in (self.first, self.second)
        )
        return _join(first, second, diagnostics).arguments


def _lacking(spec: BodySpec, found: Content) -> BodySpec:
    return replace(spec, required=spec.required.difference(found.arguments))


def _join(first: Content, second: Content, diagnostics: Diagnostics) -> Content:
    for name, argument in second.arguments.items():
        if name in first.arguments:
            detail = f'"{name}" is already set at {first.arguments[name].range}.'
            diagnostics.error("Duplicate argument", detail, argument.name_range)
    return Content(first.arguments | second.arguments, first.blocks + second.blocks)
