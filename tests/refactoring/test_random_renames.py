"""Whatever is renamed in a random configuration, the plan only moves, and undo restores it."""

import json
import random

import pytest

from tests.support.refactoring import planned, refactor, repository, sources

# So few names make the same one serve as a resource, a variable, a key and a loop's name.
NAMES = ("a", "b", "a-b", "old", "input", "local", "var", "outputs")


class Module:
    """Declares things in an order in which each may refer to all before it."""

    def __init__(self, rng, callee=None):
        self.rng = rng
        self.values = ['"x"']
        self.subjects = []
        self.blocks = []
        self.variables = self.fresh(2)
        for name in self.variables:
            self.declare(f"var.{name}", f"var.{name}", ("variable", name), {"default": '"d"'})
        for local, resource, call in zip(self.fresh(2), self.fresh(2), self.fresh(2), strict=True):
            self.declare(
                f"local.{local}", f"local.{local}", ("locals",), {local: self.expression()}
            )
            self.repeated(
                f"terraform_data.{resource}",
                ("resource", "terraform_data", resource),
                {"input": self.expression()},
                "output",
            )
            if callee:
                given = {name: self.expression() for name in callee.variables[: rng.randrange(3)]}
                self.repeated(
                    f"module.{call}",
                    ("module", call),
                    {"source": f'"../{callee.folder}"', **given},
                    rng.choice(callee.outputs),
                )
                self.subjects += [f"module.{call}.{each}" for each in callee.subjects]
        self.outputs = self.fresh(2)
        for name in self.outputs:
            self.blocks.append((("output", name), {"value": self.expression()}))
            self.subjects.append(f"output.{name}")

    def fresh(self, count):
        return self.rng.sample(NAMES, count)

    def declare(self, subject, value, header, arguments):
        self.blocks.append((header, arguments))
        self.subjects.append(subject)
        self.values.append(value)

    def repeated(self, subject, header, arguments, attribute):
        more, value = self.rng.choice(
            [
                ({}, f"{subject}.{attribute}"),
                ({"count": "2"}, f"{subject}[1].{attribute}"),
                ({"count": "1"}, f'join("", {subject}[*].{attribute})'),
                ({"for_each": '{ a = "1" }'}, f'{subject}["a"].{attribute}'),
                ({"for_each": '{ b = "1" }'}, f"[for b in {subject} : b.{attribute}][0]"),
            ]
        )
        self.declare(subject, value, header, arguments | more)

    def expression(self):
        one, other = self.rng.choice(self.values[-3:]), self.rng.choice(self.values)
        loop, name = self.rng.choice(["var", "local", "module"]), self.rng.choice(NAMES)
        return self.rng.choice(
            [
                one,
                f'"é ${{{one}}} $${{var.{name}}} ${{{other}}}"',
                f"[for {loop} in [{{ {name} = {one} }}] : {loop}.{name}][0]",
                f'"%{{ for {loop} in [{{ {name} = {one} }}] }}${{{loop}.{name}}}%{{ endfor }}"',
                f"true ? {one} : {other}",
                f"substr(sha1({{ {name} = {one} }}.{name}), 0, 4)",
            ]
        )

    def files(self, folder):
        self.folder, native, documents = folder, [], []
        for header, arguments in self.blocks:
            if self.rng.random() < 0.3:
                document = {
                    name: json.loads(text) if name in ("source", "default") else f"${{{text}}}"
                    for name, text in arguments.items()
                }
                for key in reversed(header):
                    document = {key: document}
                documents.append(document)
            else:
                lines = "".join(f"  {name} = {text} # {name}\n" for name, text in arguments.items())
                native.append(
                    f"{' '.join([header[0], *map(json.dumps, header[1:])])} {{\n{lines}}}"
                )
        text = "\n".join(native).replace("\n", self.rng.choice(["\n", "\r\n"]))
        return {f"{folder}/main.tf": text, f"{folder}/more.tf.json": json.dumps(documents)}


@pytest.mark.parametrize("seed", range(4))
def test_random_renames_only_move(tmp_path, seed):
    rng, files = random.Random(seed), {}
    modules = {"leaf": Module(rng)}
    files |= modules["leaf"].files("leaf")
    for folder, callee in ("middle", "leaf"), ("dev", "middle"), ("prod", "leaf"):
        modules[folder] = Module(rng, modules[callee])
        files |= modules[folder].files(folder)
    before = sources(repository(tmp_path, files, "dev", "prod"))
    subjects = modules["dev"].subjects
    for subject in rng.sample(subjects, 4):
        refactor(tmp_path / "dev", "rename", subject, "renamed")
        assert sources(tmp_path) != before
        assert planned(tmp_path / "dev") == planned(tmp_path / "prod") == {}, subject
        refactor(tmp_path / "dev", "undo")
        assert sources(tmp_path) == before, subject
