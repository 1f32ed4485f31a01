import re
import subprocess
import sys
from datetime import UTC, datetime

import bcrypt
import pytest

from iac_core.diagnostics import DiagnosticError, Source
from iac_core.functions.library import Library
from iac_core.hcl.syntax.files import parse_expression
from iac_core.values.model import Unknown
from tests.support.expressions import value_of


def test_every_name_has_a_function_with_and_without_its_namespace(tmp_path):
    library = Library(tmp_path, pure=True, plan_time=None)
    assert [name for name in library.names() if not library.get(name)] == []
    assert library.get("core::upper")(["a"]) == "A"
    assert library.get("other::upper") is None


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(DiagnosticError, match='Did you mean "cidrsubnet"'):
        value_of('cidrsubnt("10.0.0.0/8", 1, 1)')


def test_provider_functions_belong_to_one_module(tmp_path):
    library = Library(tmp_path, pure=True, plan_time=None)
    call = parse_expression(Source("test.tf", "provider::a::b()"))
    assert library.within(lambda call: call.name).lookup(call) == "provider::a::b"
    with pytest.raises(DiagnosticError, match="needs a provider"):
        library.lookup(call)


def test_common_functions_load_no_heavy_library():
    script = """
import pathlib, sys
from iac_core.functions.library import Library
library = Library(pathlib.Path(), pure=True, plan_time=None)
for name in "format lower cidrsubnet merge length jsonencode replace sha256 max".split():
    library.get(name)
print(*{"yaml", "re2", "regex", "cryptography", "lark"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b""


@pytest.mark.parametrize("call", ["uuid()", "timestamp()", 'bcrypt("a")', "plantimestamp()"])
def test_what_would_change_by_apply_is_unknown_until_then(call):
    assert isinstance(value_of(call), Unknown)


def test_impure_functions_answer_at_apply():
    first, second = value_of("[uuid(), uuid()]", pure=False).items
    assert first != second
    assert re.fullmatch(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", first)
    before = datetime.now(UTC).replace(microsecond=0)
    assert (
        before <= datetime.fromisoformat(value_of("timestamp()", pure=False)) <= datetime.now(UTC)
    )
    hashed = value_of('bcrypt("é", 4)', pure=False)
    assert hashed.startswith("$2a$04$")
    assert bcrypt.checkpw("é".encode(), hashed.encode())
    assert value_of("plantimestamp()", plan_time="2030-01-01T00:00:00Z") == "2030-01-01T00:00:00Z"
