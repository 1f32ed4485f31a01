"""A pipe, as in `-var-file=<(decrypt secrets)`, can be read only once."""

import contextlib
import os

from tests.support.command import iac_tui
from tests.support.folders import write

_TWO_VARIABLES = """
variable "size" { default = "small" }
variable "asked" {}
output "size" { value = var.size }
"""


@contextlib.contextmanager
def pipe(data):
    reading, writing = os.pipe()
    os.write(writing, data)
    os.close(writing)
    try:
        yield f"/dev/fd/{reading}"
    finally:
        os.close(reading)


def test_piped_variables_outlast_a_question_for_another(tmp_path):
    write(tmp_path, {"main.tf": _TWO_VARIABLES})
    for size in ("large", "huge"):
        with pipe(f'size = "{size}"'.encode()) as name:
            finished = iac_tui(tmp_path, "apply", "-auto-approve", f"-var-file={name}", stdin="x\n")
        assert f'size = "{size}"' in finished.out


def test_a_state_is_shown_from_a_pipe(applied):
    with pipe((applied / "terraform.tfstate").read_bytes()) as name:
        assert "terraform_data.a[0]" in iac_tui(applied, "show", name).out
