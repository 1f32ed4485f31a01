"""Reads the name of something that a refactoring works on, such as `module.m.var.size`."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from iac_core.addresses.parsing import parse_target
from iac_core.addresses.resources import ModulePath, path_prefix
from iac_core.diagnostics import Range, error
from iac_core.refactoring.source.editor import Editor, SourceFile
from iac_core.refactoring.source.outline import Section
from iac_core.values.text import is_identifier

_BLOCK_TYPES = {"var": "variable", "local": "locals", "output": "output", "module": "module"}


class Subject(Struct, frozen=True):
    module: ModulePath
    names: tuple[str, ...]
    """The names are those by which its own module refers to it, such as `data`, `a` and `b`."""

    @property
    def name(self) -> str:
        return self.names[-1]

    @property
    def block_type(self) -> str:
        if len(self.names) == 3:
            return self.names[0]
        return _BLOCK_TYPES.get(self.names[0], "resource")

    @property
    def labels(self) -> tuple[str, ...]:
        return self.names if self.block_type == "resource" else self.names[1:]

    @property
    def has_objects(self) -> bool:
        return self.block_type in ("resource", "module")

    @property
    def local(self) -> str:
        return ".".join(self.names)

    def named(self, name: str) -> "Subject":
        return replace(self, names=(*self.names[:-1], name))

    def blocks_in(self, file: SourceFile) -> list[Section]:
        """Returns the blocks that declare it or override it."""
        if self.block_type == "locals":
            return [each for each in file.top.of_type("locals") if self.name in each.arguments]
        owners = (file.top, *file.top.of_type("check"))
        return [each for owner in owners for each in owner.of_type(self.block_type, *self.labels)]

    def declarations(self, editor: Editor, folder: Path) -> list[Range]:
        """Returns the ranges that end with its name, where it is declared or overridden."""
        blocks = (block for file in editor.module(folder) for block in self.blocks_in(file))
        if self.block_type == "locals":
            return [block.arguments[self.name].name_range for block in blocks]
        return [block.header for block in blocks]

    def __str__(self) -> str:
        return path_prefix(self.module) + self.local


def declared_in(editor: Editor, folder: Path) -> list[tuple[str, ...]]:
    """Lists the names of all that a module declares, in the order of its files."""
    starts = {"resource": (), "data": ("data",), "ephemeral": ("ephemeral",)}
    starts |= {type: (name,) for name, type in _BLOCK_TYPES.items()}
    found: list[tuple[str, ...]] = []
    for block in (each for file in editor.module(folder) for each in file.top.sections):
        if block.type == "locals":
            found += [("local", name) for name in block.arguments]
        elif block.type in starts:
            found.append((*starts[block.type], *block.labels))
    return [names for names in dict.fromkeys(found) if len(names) > 1]


def referred_to(names: list[str]) -> Subject:
    """Returns what a reference starts with, in its own module."""
    return Subject((), tuple(names[: 3 if names[0] in ("data", "ephemeral", "action") else 2]))


def parse_subject(text: str) -> Subject:
    """Keys of modules on the way are dropped, since all their instances share the code."""
    target = parse_target(text)
    path = target.module.path
    if (target.key if target.resource else target.module.steps[-1][1]) is not None:
        raise error(
            "An instance has no name of its own",
            f"Leave the key out of {text}. To change a key, edit the configuration, and then run "
            '"iac-tui refactor moved".',
        )
    if target.resource is None:
        return Subject(path[:-1], ("module", path[-1]))
    return Subject(path, tuple(str(target.resource).split(".")))


def new_name(old: Subject, text: str) -> str:
    """Reads the new name, which may be given alone or as a whole address."""
    if "." in text:
        new = parse_subject(text)
        if new.names[:-1] != old.names[:-1] or new.module not in ((), old.module):
            raise error(
                "A rename changes only the last name",
                f"{old} cannot become {text}. To take a block to another module, move its text, "
                'and then run "iac-tui refactor moved".',
            )
        text = new.name
    if not is_identifier(text):
        detail = "A name starts with a letter or _, and goes on with letters, digits, _ and -."
        raise error("Invalid name", f"{text!r} is not a valid name. {detail}")
    if text == old.name:
        raise error("Nothing to rename", f"{old} has that name already.")
    return text
