"""Evaluates expressions typed by the user, in one instance of a module."""

import re
from collections.abc import Iterator

from iac_core.addresses.references import reference
from iac_core.addresses.resources import ROOT, ModuleAddress
from iac_core.diagnostics import DiagnosticError, Source, did_you_mean, error
from iac_core.evaluation.evaluator import Evaluator
from iac_core.evaluation.references import InReach, referent
from iac_core.evaluation.scope import Scope
from iac_core.hcl.analysis import free_traversals
from iac_core.hcl.eval.evaluate import evaluate
from iac_core.hcl.nodes import Call
from iac_core.hcl.syntax.files import parse_expression
from iac_core.values.model import ListValue, MappingValue, Marked, TupleValue, Value, type_of
from iac_core.values.quoting import quote
from iac_core.values.text import is_identifier
from iac_core.values.types import Type

_MOST_NAMED = 5
_LAST_TERM = re.compile(r'(?:[\w.-]|\[(?:\d+|"[^"]*")\])*(\[(?:\d*|"[^"]*))?$')
_MAY_SPELL_A_SECRET = re.compile(r'["{#\n]|<<|//|/\*|\d{4}')


def _scope_at(evaluator: Evaluator, module: ModuleAddress) -> Scope:
    if scope := evaluator.scope_at.get(module):
        return scope
    instances = [str(each.address) for each in evaluator.scopes(module.path)]
    if module.path not in evaluator.graph.configuration.modules:
        remedy = did_you_mean(str(module), map(str, evaluator.scope_at))
    elif not evaluator.knows_instances(module.path):
        remedy = " The instances of that module are not known yet."
    elif instances:
        more = ", and others" * (len(instances) > _MOST_NAMED)
        remedy = f" Name one of its instances: {', '.join(instances[:_MOST_NAMED])}{more}."
    else:
        remedy = " That module has no instances."
    raise error("No such module instance", f"The configuration has no {module}.{remedy}")


class ConsoleScope:
    def __init__(self, evaluator: Evaluator, module: ModuleAddress = ROOT) -> None:
        evaluator.visit_values()
        self._scope = _scope_at(evaluator, module)
        self._secrets = evaluator.run.secrets
        self._names = evaluator.graph.names[module.path]
        self.diagnostics = evaluator.run.diagnostics
        """These diagnostics say what could not be evaluated, and so is unknown here."""

    def evaluate(self, text: str) -> Value | Type:
        """Gives a value or, for `type(...)`, a type. Raises `DiagnosticError`."""
        expression = parse_expression(Source("<console>", text))
        for traversal in free_traversals(expression):
            referent(reference(traversal), self._names, InReach())
        match expression:
            case Call(name="type", arguments=(argument,)):
                return type_of(evaluate(argument, self._scope))
        value = evaluate(expression, self._scope)
        self._secrets.collect(value)
        return value

    def complete(self, text: str) -> list[str]:
        """Returns each way to finish the name that `text` ends in, as the whole text."""
        found = _LAST_TERM.search(text)
        term = found[0] if found else ""
        start = text[: len(text) - len(term)]
        owner = term.removesuffix(found[1]) if found and found[1] else term.rpartition(".")[0]
        candidates = {*self._declared(), *self._parts(owner)}
        return sorted(
            start + name
            for name in candidates
            if name.startswith(term) and not self._secrets.holds(name)
        )

    def may_be_kept(self, text: str) -> bool:
        """Tells whether an expression that has a value is safe to store: it only names what is
        public.

        Any text or long number that it writes out could be a secret that nothing has marked.
        """
        rest = text
        for traversal in free_traversals(parse_expression(Source("<console>", text))):
            try:
                if isinstance(evaluate(traversal, self._scope), Marked):
                    return False
            except DiagnosticError:
                return False
            rest = rest.replace(traversal.range.text, "", 1)
        return not _MAY_SPELL_A_SECRET.search(rest) and not self._secrets.holds(text)

    def _declared(self) -> Iterator[str]:
        names = self._names
        yield from (f"var.{name}" for name in names.variables)
        yield from (f"local.{name}" for name in names.locals)
        yield from (f"module.{name}" for name in names.children)
        yield from map(str, names.resources)
        yield from ("path.module", "path.root", "path.cwd", "terraform.workspace")
        functions = (*self._scope.library.names(), "convert", "try", "can", "type")
        yield from (f"{name}(" for name in functions)

    def _parts(self, owner: str) -> Iterator[str]:
        try:
            value = self.evaluate(owner) if owner else None
        except DiagnosticError:
            return
        if isinstance(value, MappingValue):
            yield from (f"{owner}.{name}" for name in value.items if is_identifier(name))
            yield from (f"{owner}[{quote(name)}]" for name in value.items)
        elif isinstance(value, ListValue | TupleValue):
            yield from (f"{owner}[{index}]" for index in range(len(value.items)))
