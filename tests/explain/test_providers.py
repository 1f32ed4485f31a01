"""With real providers, whose decisions no expression shows."""

from iac_core.api import Settings
from tests.support import peers
from tests.support.scripted import Scripted

CERTIFICATE = """
resource "tls_private_key" "k" { algorithm = "ED25519" }
resource "tls_self_signed_cert" "c" {
  private_key_pem       = tls_private_key.k.private_key_pem
  validity_period_hours = 0
  allowed_uses          = []
}
"""
TAGGED = """
variable "team" { default = "billing" }
provider "aws" {
  skip_metadata_api_check = true
  default_tags { tags = { Team = var.team } }
}
resource "aws_sns_topic" "t" { name = "invoices" }
"""
RULES = """
variable "ports" { default = [80] }
resource "scripted_thing" "a" {
  name = "a"
  dynamic "rule" {
    for_each = var.ports
    content { port = rule.value }
  }
}
"""


def test_a_replacement_over_an_unchanged_attribute_is_the_providers(site):
    site.applied(CERTIFICATE, plugin_dirs=(str(peers.plugin_dir()),))
    heading, step = site.chain("tls_self_signed_cert.c")
    assert heading.startswith(
        "Because the provider tls requires replacement because of ready_for_renewal"
    )
    assert step == "  ready_for_renewal forces the replacement  main.tf:3"


def test_a_dynamic_block_is_followed_to_its_collection(site, tmp_path):
    site.applied(RULES, plugin_dirs=(str(Scripted(tmp_path / "s").plugin_dir),))
    site.edit("[80]", "[80, 443]")
    assert site.causes() == {"scripted_thing.a": "var.ports changed"}


def test_default_tags_are_traced_to_the_provider_block_and_not_to_drift(site):
    with peers.local_aws() as endpoint:
        site.root = site.runtime.open(Settings(site.folder, peers.environment(endpoint)))
        site.applied(TAGGED, plugin_dirs=(str(peers.plugin_dir()),))
        site.edit("billing", "legal")
        assert site.causes() == {"aws_sns_topic.t": "probably: var.team changed"}


def test_what_starts_afresh_with_a_replacement_is_no_cause_of_it(site):
    with peers.local_aws() as endpoint:
        site.root = site.runtime.open(Settings(site.folder, peers.environment(endpoint)))
        site.applied(TAGGED, plugin_dirs=(str(peers.plugin_dir()),))
        site.edit("invoices", "bills")
        for subject in "aws_sns_topic.t", "aws_sns_topic.t.display_name":
            (heading,) = (line for line in site.told(subject) if "ecause" in line)
            assert heading.startswith("Because aws_sns_topic.t.name was edited")
