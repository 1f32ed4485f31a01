"""Makes a body from two other bodies, or from loose arguments."""

from msgspec import Struct
from msgspec.structs import replace

from iac_core.diagnostics import Diagnostics, Range, Severity, Source
from iac_core.hcl.body import Argument, Block, Body, BodySpec, Content
from iac_core.hcl.body_errors import repeated_argument, report_missing
from iac_core.hcl.syntax.native_body import NativeBody

EMPTY_BODY: Body = NativeBody({}, [], Range(Source("(no file)", ""), 0, 0))


def override(base: Body, overriding: Body) -> Body:
    """Overrides a body. An argument replaces its namesake, and blocks all others of their type."""
    return _Overridden(base, overriding)


def combine(first: Body, second: Body) -> Body:
    """Joins two bodies, as for an escaping block. No argument may be in both."""
    return _Combined(first, second)


class _Combined(Struct, frozen=True, eq=False):
    first: Body
    second: Body

    @property
    def range(self) -> Range:
        return self.first.range

    def content(self, spec: BodySpec, diagnostics: Diagnostics) -> Content:
        parts = [body.content(_lenient(spec), diagnostics) for body in (self.first, self.second)]
        return self._join(parts, spec, diagnostics)

    def partial(self, spec: BodySpec, diagnostics: Diagnostics) -> tuple[Content, Body]:
        first, first_rest = self.first.partial(_lenient(spec), diagnostics)
        second, second_rest = self.second.partial(_lenient(spec), diagnostics)
        return self._join([first, second], spec, diagnostics), _Combined(first_rest, second_rest)

    def just_arguments(self, diagnostics: Diagnostics) -> dict[str, Argument]:
        parts = [
            Content(body.just_arguments(diagnostics), []) for body in (self.first, self.second)
        ]
        return self._join(parts, BodySpec(), diagnostics).arguments

    def _join(self, parts: list[Content], spec: BodySpec, diagnostics: Diagnostics) -> Content:
        first, second = parts
        for name in sorted(first.arguments.keys() & second.arguments.keys()):
            diagnostics.add(repeated_argument(first.arguments[name], second.arguments[name]))
        content = Content(first.arguments | second.arguments, first.blocks + second.blocks)
        report_missing(spec, content, self.range, diagnostics)
        return content


class _Overridden(Struct, frozen=True, eq=False):
    base: Body
    overriding: Body

    @property
    def range(self) -> Range:
        return self.base.range

    def content(self, spec: BodySpec, diagnostics: Diagnostics) -> Content:
        content, _ = self.partial(spec, diagnostics)
        # OpenTofu lets anything pass in an overridden block, so a stray name is only a warning.
        strays = Diagnostics()
        for body in (self.base, self.overriding):
            body.content(_lenient(spec), strays)
        reported = set(diagnostics)
        diagnostics.extend(
            replace(d, severity=Severity.WARNING) for d in strays if d not in reported
        )
        return content

    def partial(self, spec: BodySpec, diagnostics: Diagnostics) -> tuple[Content, Body]:
        base, base_rest = self.base.partial(spec, diagnostics)
        new, new_rest = self.overriding.partial(_lenient(spec), diagnostics)
        replaced = set(map(_type_made, new.blocks))
        kept = [block for block in base.blocks if _type_made(block) not in replaced]
        content = Content(base.arguments | new.arguments, kept + new.blocks)
        return content, _Overridden(base_rest, new_rest)

    def just_arguments(self, diagnostics: Diagnostics) -> dict[str, Argument]:
        return self.base.just_arguments(diagnostics) | self.overriding.just_arguments(diagnostics)


def _lenient(spec: BodySpec) -> BodySpec:
    return replace(spec, required=frozenset())


def _type_made(block: Block) -> str:
    return block.labels[0] if block.type == "dynamic" and block.labels else block.type
