"""Finds functions by name. A family's module is imported when one of them is first wanted."""

from collections.abc import Callable, Iterable, Iterator
from copy import copy
from functools import partial
from importlib import import_module
from pathlib import Path

from msgspec.structs import replace

from iac_core.diagnostics import did_you_mean, error
from iac_core.functions.convert import converter
from iac_core.functions.definitions import FunctionSpec
from iac_core.functions.wrapper import wrap
from iac_core.hcl.eval.context import Function
from iac_core.hcl.nodes import Call
from iac_core.values.model import UNKNOWN

_FAMILIES = {
    "arithmetic": "abs ceil floor log max min parseint pow signum sum",
    "assumptions": "assumeequal assumenotnull assumestringprefix"
    " assumelistlength assumelistlengthmax assumelistlengthmin"
    " assumemaplength assumemaplengthmax assumemaplengthmin"
    " assumesetlength assumesetlengthmax assumesetlengthmin",
    "combinations": "setintersection setproduct setsubtract setunion",
    "conversions": "list map tobool tolist tomap tonumber toset tostring",
    "charsets": "textdecodebase64 textencodebase64",
    "cryptography": "bcrypt rsadecrypt uuid uuidv5",
    "csv": "csvdecode",
    "dates": "formatdate plantimestamp timeadd timecmp timestamp",
    "encodings": "base64decode base64encode base64gunzip base64gzip urldecode urlencode",
    "files": "abspath basename dirname file filebase64 fileexists fileset pathexpand",
    "formatting": "format formatlist",
    "hashes": "base64sha256 base64sha512 md5 sha1 sha256 sha512"
    " filebase64sha256 filebase64sha512 filemd5 filesha1 filesha256 filesha512",
    "json": "jsondecode jsonencode",
    "lists": "chunklist compact concat distinct flatten range reverse slice sort",
    "maps": "keys lookup merge transpose values zipmap",
    "networks": "cidrcontains cidrhost cidrnetmask cidrsubnet cidrsubnets",
    "patterns": "regex regexall replace",
    "searches": "alltrue anytrue coalesce coalescelist contains element index length matchkeys one",
    "sensitivity": "ephemeralasnull issensitive nonsensitive sensitive",
    "strings": "chomp endswith indent join lower split startswith strcontains strrev substr title"
    " trim trimprefix trimspace trimsuffix upper",
    "templates": "templatefile templatestring",
    "yaml_reading": "yamldecode",
    "yaml_writing": "yamlencode",
}
_FAMILY_OF = {name: family for family, names in _FAMILIES.items() for name in names.split()}
FILE_READERS = ("file", "templatefile")
"""The name of each function that reads files starts with one of these."""


def definitions() -> Iterator[tuple[str, FunctionSpec]]:
    """Yields every built-in function with its name."""
    return ((name, _definition(name)) for name in _FAMILY_OF)


def _definition(name: str) -> FunctionSpec:
    definition: FunctionSpec = import_module(f"{__package__}.{_FAMILY_OF[name]}").family[name]
    return definition


class Library:
    """Finds functions. With `pure`, uuid, timestamp and bcrypt give unknown values.

    So does plantimestamp, if the plan's time is not given, and without `reads_files`, so do the
    functions that read a file.
    """

    def __init__(
        self,
        folder: Path,
        *,
        pure: bool,
        plan_time: str | None,
        outer: Callable[[Call], Function] | None = None,
        reads_files: bool = True,
    ) -> None:
        self._reads_files = reads_files
        self.folder = folder
        self.pure = pure
        self.plan_time = plan_time
        self._outer = outer
        self._loaded: dict[str, Function] = {}

    def within(self, outer: Callable[[Call], Function] | None) -> "Library":
        """Returns a library of the same built-in functions and one module's provider functions."""
        library = copy(self)
        library._outer = outer
        return library

    def names(self) -> Iterable[str]:
        return _FAMILY_OF.keys()

    def get(self, name: str) -> Function | None:
        return self._loaded.get(name) or self._load(name)

    def lookup(self, call: Call) -> Function:
        function = self._loaded.get(call.name)
        if function is not None:
            return function
        if self._outer is not None and call.name.startswith("provider::"):
            return self._outer(call)
        return self.built_in(call)

    def built_in(self, call: Call) -> Function:
        function = self.get(call.name)
        if function is not None:
            return function
        if call.name.removeprefix("core::") == "convert":
            return converter(call)
        if call.name.startswith("provider::"):
            detail = f'"{call.name}" needs a provider, and none can be used here.'
        else:
            hint = did_you_mean(
                call.name.rpartition("::")[2], [*_FAMILY_OF, "convert", "can", "try"]
            )
            detail = f'No function is called "{call.name}".{hint}'
        raise error("Call to unknown function", detail, call.name_range)

    def _load(self, name: str) -> Function | None:
        bare = name.removeprefix("core::")
        if bare not in _FAMILY_OF:
            return None
        if not self._reads_files and bare.startswith(FILE_READERS):
            return lambda arguments: UNKNOWN
        definition = _definition(bare)
        if definition.surrounded:
            definition = replace(definition, body=partial(definition.body, self))
        function = self._loaded[name] = wrap(definition)
        return function
