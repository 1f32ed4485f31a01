"""Evaluates one instance that the configuration asks for."""

from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from iac_core.addresses.providers import ProviderAddress
from iac_core.addresses.resources import InstanceAddress, Key, Mode, ObjectAddress
from iac_core.config.blocks import Condition, Repetition, Trigger
from iac_core.diagnostics import Diagnostic, DiagnosticError, Severity, error
from iac_core.evaluation.conditions import CheckResults, check_conditions
from iac_core.evaluation.graph import ResourceNode
from iac_core.evaluation.providers import Providers, decoded
from iac_core.evaluation.references import undeclared_trigger
from iac_core.evaluation.run_context import RunContext
from iac_core.evaluation.scope import InstanceScope
from iac_core.evaluation.unknowns import NotKnown, UnknownArgument
from iac_core.hcl.eval.evaluate import evaluate
from iac_core.hcl.nodes import Expression, path_of
from iac_core.providers.connection import Connection
from iac_core.schema.marks import misplaced_ephemerals
from iac_core.schema.places import range_of
from iac_core.values.describe import type_name
from iac_core.values.model import EPHEMERAL, Marked, Null, Unknown, Value, flags_of, type_of
from iac_core.values.paths import Index, Path, path_text


def instance_key(
    argument: str, expression: Expression, context: InstanceScope, for_each: Expression | None
) -> Key:
    """Evaluates a key that an `argument` gives, in a block that may have a `for_each`."""
    value = evaluate(expression, context)
    if isinstance(value, str) or type(value) is int:
        return value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Marked):
        problem = "cannot be sensitive or ephemeral"
    elif isinstance(value, Unknown):
        unknown = UnknownArgument(argument, [expression], context, for_each)
        detail = "The key of an instance must be known while planning."
        raise NotKnown(unknown, "Invalid instance key", detail, expression.range)
    elif isinstance(value, Null):
        problem = "cannot be null"
    else:
        problem = f"must be a string or a whole number, but this is {type_name(type_of(value))}"
    raise error("Invalid instance key", f"The key of an instance {problem}.", expression.range)


def _expression(repetition: Repetition | None) -> Expression | None:
    return repetition.expression if repetition else None


class DesiredInstance(Struct, frozen=True, eq=False):
    node: ResourceNode
    address: InstanceAddress
    block_scope: InstanceScope
    run: RunContext
    providers: Providers
    checks: CheckResults

    def config(self) -> Value:
        """Evaluates the instance's arguments, with their marks."""
        body, schema = self.node.block.body, self.node.schema.block
        config = decoded(body, schema, self.block_scope, self.run)
        if flags_of(config) & EPHEMERAL and self.address.resource.mode is not Mode.EPHEMERAL:
            leaks = [
                Diagnostic(
                    Severity.ERROR,
                    "Ephemeral value would be stored",
                    f'"{path_text(path)}" of {self.address} is kept in the plan and the state, so '
                    "it cannot be ephemeral. Only a write-only argument can.",
                    range_of(body, schema, path),
                )
                for path in misplaced_ephemerals(schema, config)
            ]
            if leaks:
                raise DiagnosticError(*leaks)
        return config

    def connect(self) -> Connection:
        return self.providers.connect(self.node, ObjectAddress(self.address), self.provider())

    def provider(self) -> ProviderAddress:
        binding = self.node.binding
        if binding.key is None:
            return binding.address
        block_scope, repetition = self.block_scope, self.node.block.repetition
        if binding.key_call is not None:
            for _ in range(len(self.node.module.path) - len(binding.key_call) + 1):
                caller, call = block_scope.scope.caller, block_scope.scope.module.call
                assert caller and call
                block_scope, repetition = caller, call.repetition
        key = instance_key("provider", binding.key, block_scope, _expression(repetition))
        return replace(binding.address, key=str(key))

    def publish(self, value: Value) -> None:
        """Lets expressions see the instance's object."""
        self.run.secrets.collect(value)
        self.block_scope.scope.set_object(self.address.resource, self.address.key, value)

    def ignored(self) -> Sequence[Path] | Literal["all"]:
        ignored = self.node.block.ignore_changes
        return (
            ignored if isinstance(ignored, str) else [(t.root, *path_of(t.steps)) for t in ignored]
        )

    def triggers(self) -> Iterator[tuple[Trigger, Key]]:
        for trigger in self.node.block.replace_triggered_by:
            rest = (
                s if isinstance(s, str) else Index(evaluate(s, self.block_scope))
                for s in trigger.rest
            )
            key: Key = None
            if trigger.key is not None:
                for_each = _expression(self.node.block.repetition)
                key = instance_key("replace_triggered_by", trigger.key, self.block_scope, for_each)
            yield replace(trigger, path=(*trigger.path, *rest), rest=()), key

    def check_before(self, severity: Severity = Severity.ERROR) -> None:
        for trigger in self.node.block.replace_triggered_by:
            if trigger.resource not in self.node.module.module.resources:
                raise DiagnosticError(undeclared_trigger(trigger))
        if conditions := self.node.block.preconditions:
            self._check(conditions, self.block_scope, "precondition", severity)

    def check_after(self, value: Value, severity: Severity = Severity.ERROR) -> None:
        if conditions := self.node.block.postconditions:
            self._check(conditions, self.block_scope.with_object(value), "postcondition", severity)

    def fail_check(self, diagnostics: Sequence[Diagnostic]) -> None:
        """Fails the `check` block whose data source could not be read, which is only a warning."""
        scope, name = self.block_scope.scope, self.node.block.check
        node = scope.walk.graph.names[scope.module.path].checks[name]
        condition_results = self.checks.condition_results(
            node, f"{scope.address.prefix}check.{name}"
        )
        condition_results.statuses[None] = "fail"
        condition_results.messages += [f"{d.summary}: {d.detail}" for d in diagnostics]
        warnings = [replace(d, severity=Severity.WARNING) for d in diagnostics]
        self.run.report(self.checks.worth_saying(warnings))

    def _check(
        self,
        conditions: Sequence[Condition],
        block_scope: InstanceScope,
        noun: str,
        severity: Severity,
    ) -> None:
        condition_results = self.checks.condition_results(self.node, str(self.address))
        found = check_conditions(
            conditions, block_scope, condition_results, f"Resource {noun} failed", severity
        )
        self.run.settle(self.checks.worth_saying(found), self.address)
