"""What is called certain holds up: undoing that edit, or making it alone, changes the value."""

import random

import pytest

from tests.support.app import data

FORMS = (
    '"${{{0}}}-${{{1}}}"',
    "upper({0})",
    "substr({0}, 0, 1)",
    'length({0}) > 3 ? {1} : "short"',
    '{0} == "old0" ? {1} : {2}',
    "{{ a = {0}, b = {1} }}.b",
    "merge({{ a = {0} }}, {{ a = {1} }}).a",
    "[for each in [{{ v = {0}, w = {1} }}] : each.v][0]",
    "element([{0}, {1}], 3)",
    "coalesce({0}, {1})",
    'lookup({{ a = {0} }}, "b", {1})',
    "jsonencode([{0}, {1}])",
    "[{0}, {1}][length({2}) % 2]",
)
ROOTS = ("var.v0", "var.v1", "local.l2", "local.l3")


def configuration(seed, edited):
    chance, names, blocks = random.Random(seed), list(ROOTS), []
    for number, root in enumerate(ROOTS):
        kind, name = root.split(".")
        value = f'"{"newer" if root in edited else "old"}{number}"'
        variable = f'variable "{name}" {{ default = {value} }}'
        blocks.append(variable if kind == "var" else f"locals {{ {name} = {value} }}")
    for number in range(30):
        expression = chance.choice(FORMS).format(*chance.choices(names, k=3))
        if number % 3:
            blocks.append(data(f"r{number}", f"input = {expression}"))
        else:
            blocks.append(f"locals {{ m{number} = {expression} }}")
        names.append(f"terraform_data.r{number}.input" if number % 3 else f"local.m{number}")
    return "\n".join(blocks)


@pytest.mark.parametrize("seed", range(4))
def test_a_certain_cause_makes_a_difference(site, seed):
    def inputs(edited):
        site.write(configuration(seed, edited))
        return {change.address: change.after.items["input"] for change in site.plan().changes}

    site.applied(configuration(seed, ()))
    edited = set(random.Random(seed).sample(ROOTS, 3))
    alone = {root: inputs({root}) for root in edited}
    undone = {root: inputs(edited - {root}) for root in edited}
    before, after, plan = inputs(()), inputs(edited), site.plan()
    assert before != after
    for address in (address for address in after if after[address] != before[address]):
        causes = [trail.cause for trail in site.run(site.root.explain(plan, address)).trails]
        assert causes
        assert {cause.subject for cause in causes} <= edited
        for root in (cause.subject for cause in causes if cause.certain):
            assert (
                undone[root][address] != after[address] or alone[root][address] != before[address]
            )
