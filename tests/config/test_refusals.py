"""Each mistake gives one error, which points at a line."""

import pytest

from tests.support.configurations import block, call, errors, load, requiring, resource


def lifecycle(*lines):
    return resource(block("lifecycle", *lines))


def provisioner(*lines):
    return block('provisioner "local-exec"', *lines)


def condition(type, test):
    return block(type, f"condition = {test}", 'error_message = "no"')


def variable(*lines, name="v"):
    return block(f'variable "{name}"', *lines)


def data(*lines):
    return block('data "terraform_remote_state" "d"', 'backend = "local"', *lines)


def check(*lines):
    return block('check "c"', *lines)


def imported(to, *lines):
    return block("import", f"to = {to}", 'id = "x"', *lines)


def removed(address, *lines):
    return block("removed", f"from = {address}", block("lifecycle", "destroy = true"), *lines)


def overridden(base, override):
    return {"main.tf": base, "override.tf": override}


def calling(text, child=""):
    return {"main.tf": text, "m/main.tf": child}


B = resource(name="b")
ASSERT = condition("assert", "path.root != null")
ON_DESTROY = provisioner("when = destroy", 'command = "true"')

REFUSED = [
    ("Duplicate resource block", resource() * 2),
    ("Duplicate resource block", {"a.tf": resource(), "b.tofu": resource()}),
    ("Duplicate variable block", variable() * 2),
    ("Duplicate output block", block('output "o"', "value = 1") * 2),
    ("Duplicate module block", calling(call() * 2)),
    ("Duplicate local value", block("locals", "a = 1") * 2),
    ("Duplicate provider block", block('provider "random"') * 2),
    ("Duplicate check block", check(ASSERT) * 2),
    ("Duplicate data block", data() + check(data(), ASSERT)),
    ("Duplicate lifecycle block", resource(block("lifecycle") * 2)),
    ("Duplicate backend block", block("terraform", block('backend "local"')) * 2),
    ("Duplicate required_providers block", requiring() * 2),
    ("Duplicate import block", resource() + imported("terraform_data.a") * 2),
    ("Invalid resource name", resource(name="1st")),
    ("Invalid variable name", variable(name="a b")),
    *(("Invalid variable name", variable(name=name)) for name in ("count", "source", "locals")),
    ("Invalid provider local name", block('provider "Random"')),
    ("Invalid provider local name", block('resource "_x" "a"')),
    ("Invalid provider alias", block('provider "random"', 'alias = "a.b"')),
    ("Not allowed here", resource(block("locals"))),
    ("Not allowed here", block('provider "random"', "count = 1")),
    ("Not allowed here", block('provider "random"', "for_each = {}")),
    ("Not allowed here", data(block("lifecycle", "prevent_destroy = true"))),
    ("Not allowed here", block('ephemeral "random_password" "e"', "length = 1", ON_DESTROY)),
    ("Not allowed here", check(data("count = 1"), ASSERT)),
    ("Not allowed here", block('output "o"', "value = 1", condition("postcondition", "path.root"))),
    ("Conflicting meta-arguments", resource("count = 1", "for_each = {}")),
    (
        "Conflicting meta-arguments",
        calling(call("count = 1", block("lifecycle", "enabled = true"))),
    ),
    ("Invalid default value for variable", variable("type = number", 'default = "x"')),
    ("Invalid default value for variable", variable("nullable = false", "default = null")),
    ("Invalid type specification", variable('type = "string"')),
    ("Unsuitable value", variable('sensitive = "very"')),
    ("Unsuitable value", variable("description = null")),
    ("Empty deprecation message", variable('deprecated = " "')),
    ("Invalid validation condition", variable(condition("validation", "true"))),
    ("Invalid validation condition", variable(condition("validation", 'path.root == "."'))),
    ("Invalid precondition condition", lifecycle(condition("precondition", "1 < 2"))),
    (
        "Invalid reference in postcondition",
        lifecycle(condition("postcondition", 'terraform_data.a.id != ""')),
    ),
    ("Check without assertions", check()),
    ("List expected", B + resource("depends_on = terraform_data.b")),
    ("Invalid reference", B + resource("depends_on = [lower(terraform_data.b.id)]")),
    ("Invalid reference", lifecycle('ignore_changes = ["*"]')),
    ("Invalid reference", lifecycle("ignore_changes = [input[*].a]")),
    ("Invalid provider reference", resource("provider = terraform.a.b")),
    ("Invalid provider reference", resource('provider = terraform["a"]')),
    (
        "Invalid replace_triggered_by entry",
        variable() + lifecycle("replace_triggered_by = [var.v]"),
    ),
    (
        "Invalid replace_triggered_by entry",
        B + lifecycle("replace_triggered_by = [terraform_data.b[each.value]]"),
    ),
    ('Invalid "when" keyword', resource(provisioner("when = never", 'command = "true"'))),
    (
        "Invalid reference from destroy provisioner",
        variable() + resource(provisioner("when = destroy", "command = var.v")),
    ),
    (
        "Invalid reference from destroy provisioner",
        variable() + resource(block("connection", "host = var.v"), ON_DESTROY),
    ),
    ("Missing required argument", resource(block("connection", "port = 22"), ON_DESTROY)),
    ("Invalid moved block", block("moved", "from = a.b", "to = module.c")),
    ("Invalid address", block("moved", 'from = "a.b"', "to = a.c")),
    ("Invalid address", block("moved", "from = a.b.id", "to = a.c")),
    ("Invalid address", removed("a.b[0]")),
    ("Invalid address", removed("module.m[0].a.b")),
    ("Invalid address", removed("data.a.b")),
    ("Invalid provisioner in removed block", removed("a.b", provisioner('command = "true"'))),
    ("Invalid provisioner in removed block", removed("module.m", ON_DESTROY)),
    ("Removed object is still declared", resource() + removed("terraform_data.a")),
    ("Removed object is still declared", calling(call() + removed("module.m"))),
    ("Invalid import address", imported("module.m")),
    ("Invalid import address", imported("data.terraform_remote_state.d")),
    ("Invalid import block", resource() + block("import", "to = terraform_data.a")),
    ("Invalid import block", resource() + imported("terraform_data.a", "identity = {}")),
    ("Import block in a child module", calling(call(), resource() + imported("terraform_data.a"))),
    ("Unsupported language version", block("terraform", 'required_version = "< 1.0"')),
    ("Invalid version constraint", block("terraform", 'required_version = "newest"')),
    ("Invalid version constraint", block("terraform", 'required_version = ""')),
    ("Invalid required_version", block("terraform", 'required_version = ">= 1.0.0-rc1"')),
    ("Unsupported language edition", block("terraform", "language = TF2030")),
    ("Unsupported experiment", block("terraform", "experiments = [anything]")),
    ("Invalid required_providers entry", requiring('random = { sorce = "a/b" }')),
    ("Invalid provider source", requiring('random = { source = "a/b/c/d" }')),
    ("Invalid configuration alias", requiring("random = { configuration_aliases = [tls.a] }")),
    ("Unsupported argument", calling(call("x = 1"))),
    ("Missing required argument", calling(call(), variable())),
    ("Unreadable module directory", call()),
    ("Invalid module source", calling(call(source="m"))),
    ("Version for a module that is not from a registry", calling(call('version = "1.0"'))),
    ("Nothing to override", overridden("", resource())),
    ("Nothing to override", overridden("", block("locals", "a = 1"))),
    ("Nothing to override", overridden("", block('provider "random"', 'alias = "a"'))),
    (
        "Unsupported override",
        overridden(resource() + B, resource("depends_on = [terraform_data.b]")),
    ),
    ("Unsupported override", overridden("", block("moved", "from = a.b", "to = a.c"))),
    (
        "Unsupported override",
        overridden(resource(), lifecycle(condition("precondition", "path.root != null"))),
    ),
]

ACCEPTED = [
    variable("type = list") + variable("type = map", name="w"),
    variable('sensitive = "true"', "description = 3"),
    resource(name="ünï-code_1"),
    resource() + data() + block('output "a"', "value = 1") + variable(name="a"),
    B + resource('depends_on = ["terraform_data.b"]', 'provider = "terraform"'),
    lifecycle('ignore_changes = ["input", triggers_replace["k"]]'),
    resource(provisioner('when = "destroy"', 'on_failure = "continue"', 'command = "true"')),
    resource("count = 1", provisioner("when = destroy", 'command = "${count.index}${path.root}"')),
    resource(block("connection", "host = self.id"), ON_DESTROY),
    block("removed", "from = terraform_data.gone"),
    block("terraform", 'required_version = "~> 1"', "language = TF2021"),
    requiring('random = ">= 3.0"'),
    calling(call("version = null")),
    calling(call(), block("terraform", block('backend "local"'))),
    calling(call(), block("terraform", block("cloud"))),
    overridden("", block('provider "random"')),
    overridden(block("terraform", block("cloud")), block("terraform", block('backend "local"'))),
    overridden(
        block("terraform", 'required_version = "< 1.0"'),
        block("terraform", 'required_version = ">= 1.0"'),
    ),
]

NOT_IMPLEMENTED = [
    ("cloud", block("terraform", block("cloud"))),
    ("hg", call(source="hg::http://127.0.0.1/m")),
    ("encryption", overridden(*[block("terraform", block("encryption"))] * 2)),
]


@pytest.mark.parametrize(("summary", "files"), REFUSED)
def test_what_opentofu_refuses_is_refused(tmp_path, summary, files):
    (found,) = errors(tmp_path, files)
    assert found.summary == summary
    assert found.range.line >= 1


@pytest.mark.parametrize("files", ACCEPTED)
def test_what_opentofu_accepts_is_accepted(tmp_path, files):
    assert load(tmp_path, files).root.module.is_whole


@pytest.mark.parametrize(("name", "files"), NOT_IMPLEMENTED)
def test_what_is_not_implemented_is_refused_by_name(tmp_path, name, files):
    (found,) = errors(tmp_path, files)
    assert found.summary.startswith("Unsupported")
    assert name in found.detail


def test_mistakes_in_all_files_and_modules_come_in_one_go(tmp_path):
    files = {
        "a.tf": resource() * 2 + call(),
        "b.tf": "resource {{{",
        "m/main.tf": variable(name="count") + lifecycle("prevent_destroy = 2"),
    }
    places = sorted(str(found.range) for found in errors(tmp_path, files))
    assert places == ["a.tf:3", "b.tf:1", "m/main.tf:1", "m/main.tf:5"]


def test_a_file_that_cannot_be_parsed_causes_no_further_errors(tmp_path):
    files = calling(call("v = 1"), 'variable "v" {') | {"m/override.tf": variable("default = 1")}
    assert [found.range.source.name for found in errors(tmp_path, files)] == ["m/main.tf"]


def test_a_misspelt_module_argument_gets_a_suggestion(tmp_path):
    (found,) = errors(tmp_path, calling(call("regoin = 1"), variable("default = 1", name="region")))
    assert 'Did you mean "region"?' in found.detail
