"""Makes Lark's parser from python-hcl2's grammar and our overrides of it.

Its tables take longer to build than a small plan does. So the package is built with them, and only
another version of either library builds its own, into the user's cache.
"""

from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path

import lark

from iac_core import cache as user_cache
from iac_core.hcl.syntax.lowering import Lowering

_HERE = Path(__file__).parent


@cache
def lark_parser() -> lark.Lark:
    grammar = _grammar()
    name = _tables_name(grammar)
    if (_HERE / name).exists():
        tables = (_HERE / name).read_bytes()
    elif not (tables := user_cache.read("grammar", name) or b""):
        tables = _build_tables(grammar)
        user_cache.write("grammar", name, tables)
    # Even new tables are loaded, since that makes their names plain strings, which are faster.
    return lark.Lark.load(BytesIO(tables))


def install_tables() -> Path:
    """Writes the tables into the package, for its build."""
    grammar = _grammar()
    path = _HERE / _tables_name(grammar)
    path.write_bytes(_build_tables(grammar))
    return path


def _tables_name(grammar: str) -> str:
    # The tables are pickled with the name of the class that builds the nodes.
    return sha256(f"{lark.__version__} {Lowering} {grammar}".encode()).hexdigest() + ".tables"


def _build_tables(grammar: str) -> bytes:
    starts = ["start", "lone_expression"]
    parser = lark.Lark(grammar, parser="lalr", lexer="basic", start=starts, transformer=Lowering())
    tables = BytesIO()
    parser.save(tables)
    return tables.getvalue()


def _grammar() -> str:
    # Importing hcl2 would take longer than parsing most configurations.
    package = find_spec("hcl2")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("python-hcl2 is not installed")
    library = Path(package.origin).with_name("hcl2.lark").read_text("utf-8")
    overrides = (_HERE / "overrides.lark").read_text("utf-8")
    # The scanner gives no such token, and allowing for it makes the tables many times larger.
    return f"{library.replace('new_line_or_comment?', '')}\n{overrides}"
