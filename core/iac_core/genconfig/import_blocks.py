"""Writes an `import` block, and finds the secrets that its generated configuration needs."""

from iac_core.addresses.resources import ResourceName
from iac_core.hcl.write.blocks import BlockCode, blocks_text
from iac_core.hcl.write.values import value_text
from iac_core.plans.model import Plan
from iac_core.values.quoting import quote
from iac_core.values.rebuild import without_marks


def import_block_text(name: ResourceName, id: str) -> str:
    """Writes the `import` block that adopts the object with that id as a root resource."""
    return blocks_text([BlockCode("import", (), {"to": str(name), "id": quote(id)})])


def generated_answers(plan: Plan, generated: str) -> dict[str, str]:
    """Gives the plan's values for the variables that generated text declares, as typed answers."""
    values = {
        name: without_marks(value)
        for name, value in plan.variables.items()
        if f"variable {quote(name)} {{" in generated
    }
    return {name: v if isinstance(v, str) else value_text(v) for name, v in values.items()}
