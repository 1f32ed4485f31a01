import pytest

from tests.support.command import iac_tui
from tests.support.folders import initialised

FILES = {
    "main.tf": """
variable "n" { default = 2 }
variable "password" {
  default   = "correct-horse"
  sensitive = true
}
resource "terraform_data" "a" {
  count = var.n
  input = "v${count.index}"
}
resource "terraform_data" "secret" { input = var.password }
module "m" {
  source = "./m"
  old    = terraform_data.a[0].id
}
output "text" { value = "a\\"b" }
output "list" { value = tolist([1, 2.5]) }
output "password" {
  value     = var.password
  sensitive = true
}
""",
    "m/main.tf": """
variable "old" {}
resource "terraform_data" "k" {
  for_each = toset(["x"])
  input    = var.old
}
""",
}


@pytest.fixture
def fresh(tmp_path):
    return initialised(tmp_path, FILES)


@pytest.fixture
def applied(fresh):
    assert iac_tui(fresh, "apply", "-auto-approve").code == 0
    return fresh
