"""Writes an `import` block, and finds the secrets that its generated configuration needs."""

from collections.abc import Mapping

from iac_core.addresses.resources import ResourceName
from iac_core.hcl.write.blocks import BlockCode, Expr, blocks_text
from iac_core.hcl.write.values import value_text
from iac_core.plans.model import Plan
from iac_core.values.model import Value
from iac_core.values.quoting import quote
from iac_core.values.rebuild import without_marks


def import_block_text(name: ResourceName, id: str) -> str:
    """Writes the `import` block that adopts the object with that id as a root resource."""
    return blocks_text([BlockCode("import", (), {"to": str(name), "id": quote(id)})])


def identity_import_text(
    name: ResourceName, provider: Mapping[str, Expr], identity: Mapping[str, Value]
) -> str:
    fields: Expr = {field: value_text(identity[field]) for field in sorted(identity)}
    return blocks_text([BlockCode("import", (), {"to": str(name), **provider, "identity": fields})])


def generated_answers(plan: Plan, generated: str) -> dict[str, str]:
    """Gives the plan's values for the variables that generated text declares, as typed answers."""
    values = {
        name: without_marks(value)
        for name, value in plan.variables.items()
        if f"variable {quote(name)} {{" in generated
    }
    return as_answers(values)


def as_answers(values: Mapping[str, Value]) -> dict[str, str]:
    """Spells the values of variables as a user would type them."""
    return {name: v if isinstance(v, str) else value_text(v) for name, v in values.items()}
