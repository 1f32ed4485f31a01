from tests.support.command import iac_tui

KEY = """
key_provider "pbkdf2" "k" {
  passphrase = "a passphrase that is long enough"
  iterations = 200000
}
method "aes_gcm" "m" {
  keys = key_provider.pbkdf2.k
}
"""


def encryption(target):
    return f"terraform {{\nencryption {{\n{KEY}{target}\n}}\n}}\n"


def test_a_remote_state_is_opened_with_the_key_named_for_its_data_source(tmp_path):
    network = tmp_path / "network"
    network.mkdir()
    sealed = encryption("state {\nmethod = method.aes_gcm.m\n}")
    (network / "main.tf").write_text(sealed + 'output "zone" {\nvalue = "north"\n}\n')
    assert iac_tui(network, "apply", "-auto-approve").code == 0

    def plan(name):
        target = 'remote_state_data_source "network" {\nmethod = method.aes_gcm.m\n}'
        (tmp_path / "main.tf").write_text(
            encryption(f"remote_state_data_sources {{\n{target}\n}}")
            + f"""
            data "terraform_remote_state" "{name}" {{
              backend = "local"
              config  = {{ path = "network/terraform.tfstate" }}
            }}
            output "zone" {{
              value = data.terraform_remote_state.{name}.outputs.zone
            }}
            """
        )
        return iac_tui(tmp_path, "plan")

    assert '"north"' in plan("network").out
    assert "encrypted" in plan("other").err


def test_a_test_reads_a_remote_state_without_its_own_backend(tmp_path):
    (tmp_path / "other").write_text('{"version":4,"lineage":"l"}')
    (tmp_path / "a.tftest.hcl").write_text('run "a" {}')
    (tmp_path / "main.tf").write_text(
        'terraform {\nbackend "local" {}\n}\n'
        'data "terraform_remote_state" "d" {\nbackend = "local"\nconfig = { path = "other" }\n}\n'
    )
    assert iac_tui(tmp_path, "init", "-backend=false").code == 0
    assert "1 passed, 0 failed" in iac_tui(tmp_path, "test").out
