"""Discovery with the real AWS provider, on one team's part of the benchmark's account."""

import json
import re
from collections import Counter

import pytest

from tests.benchmarks import aws_account
from tests.benchmarks.discovering import environment, only_imported
from tests.benchmarks.importing import PROVIDER
from tests.support import peers
from tests.support.command import iac_tui


@pytest.fixture(scope="module")
def account(tmp_path_factory):
    """Yields what was made, and a function that makes a root and returns a way to run in it."""
    with peers.local_aws() as endpoint:
        made, environ = aws_account.create(endpoint, ["shop"]), environment(endpoint)
        environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))

        def root(text=""):
            folder = tmp_path_factory.mktemp("root")
            (folder / "main.tf").write_text(PROVIDER + text)

            def run(*words):
                finished = iac_tui(folder, *words, environ=environ)
                assert finished.code == 0, finished.text
                return finished

            run(*peers.init_args())
            return folder, run

        yield made, root


@pytest.fixture(scope="module")
def adopted(account):
    made, root = account
    folder, run = root()
    # moto answers a listing of directory buckets with the ordinary ones.
    run("discover", "-generate-config-out=found.tf", *made, "aws_s3_directory_bucket")
    said = run("plan", "-out=plan").text
    plan = json.loads(run("show", "-json", "plan").out)
    return made, (folder / "found.tf").read_text(), said, plan


def body(text, address):
    header = 'resource "{}" "{}"'.format(*address.split("."))
    return " ".join(re.search(rf"{header} {{(.*?)^}}", text, re.S | re.M)[1].split())


def test_all_is_imported_as_it_is_but_what_the_provider_imports_without_its_defaults(adopted):
    made, _, _, plan = adopted
    clean = only_imported(made, plan)
    updated = [type for type, objects in made.items() if clean[type] < len(objects)]
    assert sorted(updated) == ["aws_secretsmanager_secret", "aws_sns_topic_subscription"]


def test_the_code_has_names_and_references_and_no_secret(adopted):
    _, text, _, _ = adopted
    assert "vpc_id = aws_vpc.shop.id" in body(text, "aws_subnet.shop_a")
    assert "role = aws_iam_role.shop_worker.id" in body(text, "aws_iam_role_policy.logs")
    assert aws_account.secret_of("shop") not in text


def test_a_parent_leaves_to_its_children_only_what_they_manage(adopted):
    _, text, _, _ = adopted
    assert "0.0.0.0/0" not in body(text, "aws_route_table.shop_public")
    assert 'bucket = "shop-assets"' in body(text, "aws_s3_bucket.shop_assets")


def test_the_plan_names_related_objects_but_none_that_the_service_owns(adopted):
    _, _, said, _ = adopted
    related = said.partition("Related objects were not imported")[2]
    assert "aws_vpc_security_group_egress_rule" in related
    assert "aws_route53_record" not in related


def test_default_security_groups_and_the_root_volumes_of_adopted_instances_get_no_code(adopted):
    _, text, _, _ = adopted
    assert re.findall(r'resource "aws_(?:security_group|ebs_volume)" "(\w+)"', text) == [
        "shop_data",
        "shop_web",
    ]


def test_what_a_resource_is_sure_to_manage_in_its_own_block_is_not_offered(account):
    made, root = account
    ids = {type: objects[0][0] for type, objects in made.items()}
    bodies = {
        "aws_security_group": 'ingress {\nprotocol = "tcp"\nfrom_port = 80\nto_port = 80\n}\n'
        'dynamic "egress" {\nfor_each = []\ncontent {}\n}',
        "aws_route_table": 'vpc_id = "x"\nroute = []',
        "aws_iam_role": 'assume_role_policy = "{}"\ninline_policy {}\nmanaged_policy_arns = []\n'
        "lifecycle { ignore_changes = [managed_policy_arns] }",
        "aws_instance": 'ami = "x"\ninstance_type = "t3.micro"',
    }
    folder, run = root("".join(f'resource "{t}" "x" {{\n{b}\n}}\n' for t, b in bodies.items()))
    rules = [f"aws_vpc_security_group_{way}_rule" for way in ("ingress", "egress")]
    types = [*rules, "aws_route", "aws_iam_role_policy", "aws_iam_role_policy_attachment"]

    def offered():
        run("discover", "-generate-config-out=found.tf", "aws_ebs_volume", *types)
        text = (folder / "found.tf").read_text()
        (folder / "found.tf").unlink()
        return Counter(re.findall(r'resource "(\w+)"', text))

    before = offered()
    said = "".join(run("import", f"{type}.x", ids[type]).text for type in bodies)
    gone = {rules[0]: 2, "aws_route": 1, "aws_iam_role_policy": 1, "aws_ebs_volume": 1}
    assert before - offered() == gone
    assert rules[1] in said and rules[0] not in said
