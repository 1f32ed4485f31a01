"""Operations on several roots of a repository. Each runs the single root's operation, in order."""

from iac_core.operations.roots import (
    apply as apply,
    each as each,
    files as files,
    plan as plan,
    schedule as schedule,
)
