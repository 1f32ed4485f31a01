"""Finds the configuration that a plan generated for its imports, which its snapshot holds."""

from pathlib import Path

from iac_core.config.files import is_configuration_file, is_override
from iac_core.plans.model import Plan


def name_in_memory(target: str) -> str:
    """Gives the name that it is planned under, since the target may be no file of the module."""
    path = Path(target)
    is_usual = is_configuration_file(path.name) and path.suffix != ".json"
    if is_usual and len(path.parts) == 1 and not is_override(target):
        return path.name
    return f"({path.name}).tf"


def generated_text(plan: Plan) -> str:
    """Gives the configuration that the plan generated, or nothing."""
    target = plan.generate_config_out
    return plan.snapshot.files.get(name_in_memory(target), "") if plan.snapshot and target else ""
