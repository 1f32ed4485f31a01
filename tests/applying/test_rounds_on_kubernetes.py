"""A cluster's address, a definition and what uses them come up from one configuration."""

import json

from tests.support import peers
from tests.support.command import iac_tui
from tests.support.folders import write

MAIN = """
variable "login" { type = object({ host = string, token = string, authority = string }) }
resource "terraform_data" "cluster" { input = var.login }
locals { cluster = terraform_data.cluster.output }

provider "kubernetes" {
  host                   = local.cluster.host
  token                  = local.cluster.token
  cluster_ca_certificate = local.cluster.authority
}
provider "helm" {
  kubernetes = {
    host                   = local.cluster.host
    token                  = local.cluster.token
    cluster_ca_certificate = local.cluster.authority
  }
}

resource "kubernetes_manifest" "definition" {
  manifest = {
    apiVersion = "apiextensions.k8s.io/v1"
    kind       = "CustomResourceDefinition"
    metadata   = { name = "kites.rounds.test" }
    spec = {
      group = "rounds.test"
      scope = "Namespaced"
      names = { kind = "Kite", plural = "kites" }
      versions = [{
        name    = "v1"
        served  = true
        storage = true
        schema = { openAPIV3Schema = {
          type       = "object"
          properties = { colour = { type = "string" } }
        } }
      }]
    }
  }
  wait {
    condition {
      type   = "Established"
      status = "True"
    }
  }
}
resource "kubernetes_manifest" "kite" {
  depends_on = [kubernetes_manifest.definition]
  manifest = {
    apiVersion = "rounds.test/v1"
    kind       = "Kite"
    metadata   = { name = "first", namespace = "default" }
    colour     = "red"
  }
}
resource "helm_release" "notes" {
  name   = "rounds"
  chart  = "./chart"
  values = [yamlencode({ colour = kubernetes_manifest.kite.object.colour })]
}
"""
FILES = {
    "main.tf": MAIN,
    "chart/Chart.yaml": "apiVersion: v2\nname: notes\nversion: 0.1.0\n",
    "chart/templates/notes.yaml": (
        "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: rounds-notes\n"
        "data:\n  colour: {{ .Values.colour }}\n"
    ),
}
DEFINITION = "apis/apiextensions.k8s.io/v1/customresourcedefinitions/kites.rounds.test"
KITE = "apis/rounds.test/v1/namespaces/default/kites/first"
NOTES = "api/v1/namespaces/default/configmaps/rounds-notes"


def test_one_apply_brings_up_manifests_and_a_release_from_unknown_providers(
    kube_apiserver, tmp_path
):
    server = kube_apiserver
    authority = server.certificate.file.read_text()
    login = {"host": server.url, "token": server.token, "authority": authority}
    write(tmp_path, FILES | {"terraform.tfvars.json": json.dumps({"login": login})})

    def run(*words):
        finished = iac_tui(tmp_path, *words, environ=peers.environment() | peers.LOOPBACK_ONLY)
        assert finished.code == 0, finished.text
        return finished.out

    run(*peers.init_args())
    assert run("apply", "-allow-deferral", "-auto-approve").count("Apply complete") == 3
    assert server.request("GET", KITE).json()["colour"] == "red"
    assert server.request("GET", NOTES).json()["data"] == {"colour": "red"}
    run("plan", "-detailed-exitcode")
    run("destroy", "-auto-approve")
    assert [server.request("GET", path).status for path in (DEFINITION, KITE, NOTES)] == [404] * 3
