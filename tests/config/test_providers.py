import pytest

from iac_core.addresses.parsing import parse_config_address
from iac_core.addresses.providers import TERRAFORM_REGISTRY
from iac_core.diagnostics import Diagnostics
from tests.support.configurations import (
    attempt,
    block,
    call,
    errors,
    installer_of,
    load,
    loader_of,
    requiring,
    write,
)

RANDOM = 'provider["registry.opentofu.org/hashicorp/random"]'
DECLARED = requiring('random = { source = "hashicorp/random" }')
EXPECTS = requiring("random = { configuration_aliases = [random.inner] }")
OWN_TLS = block('provider "tls"', block("proxy", "from_env = false"))


def provider(*lines):
    return block('provider "random"', *lines)


def pet(*lines):
    return block('resource "random_pet" "p"', *lines)


def passing(pairs, *lines):
    return call(f"providers = {{ {pairs} }}", *lines)


def tree(root, child="", grandchild=""):
    return {"main.tf": root, "m/main.tf": child, "m/m/main.tf": grandchild}


def binding_of(configuration, address):
    address = parse_config_address(address)
    return configuration.modules[address.path].binding(configuration.resource(address).provider)


EAST = provider('alias = "east"')
EACH = provider('alias = "each"', 'for_each = toset(["a", "b"])')

BINDINGS = [
    (tree(pet()), "", RANDOM),
    (tree(call(), call(), pet()), "module.m.module.m.", RANDOM),
    (tree(EAST + pet("provider = random.east")), "", f"{RANDOM}.east"),
    (tree(EAST + passing("random = random.east"), DECLARED + pet()), "module.m.", f"{RANDOM}.east"),
    (
        tree(EAST + passing("random = random.east"), DECLARED + call(), pet()),
        "module.m.module.m.",
        f"{RANDOM}.east",
    ),
    (
        tree(
            provider() + passing("random.inner = random"), EXPECTS + pet("provider = random.inner")
        ),
        "module.m.",
        RANDOM,
    ),
    (tree(EAST + passing("random.inner = random.east"), EXPECTS + pet()), "module.m.", RANDOM),
    (tree(DECLARED + passing("random = random"), DECLARED + pet()), "module.m.", RANDOM),
    (
        tree(EAST + passing("random = random.east"), provider() + pet()),
        "module.m.",
        f"{RANDOM}.east",
    ),
    (tree(provider() + call(), provider() + pet()), "module.m.", f"module.m.{RANDOM}"),
    (
        tree(
            EAST + passing("dice = random.east"),
            requiring('dice = { source = "hashicorp/random" }') + pet(),
        ),
        "module.m.",
        f"{RANDOM}.east",
    ),
]

REFUSED = [
    ("Provider configuration not present", tree(pet("provider = random.west"))),
    ("Provider configuration not present", tree(EAST + call(), pet("provider = random.east"))),
    ("Provider configuration not present", tree(passing("random = random.west"), DECLARED + pet())),
    ("Provider configuration not present", tree(EXPECTS + pet("provider = random.inner"))),
    (
        "Missing required provider configuration",
        tree(call(), EXPECTS + pet("provider = random.inner")),
    ),
    ("Provider configuration not present", tree(passing("random = random"), DECLARED)),
    (
        "Provider configuration not present",
        tree(provider() + call(), DECLARED + passing("random = random"), DECLARED),
    ),
    ("Provider type mismatch", tree(OWN_TLS + passing("random = tls"), DECLARED)),
    ("Cannot override provider configuration", tree(OWN_TLS + passing("tls = tls"), OWN_TLS)),
    ("Module with its own provider configuration", tree(call("count = 1"), OWN_TLS)),
    ("Module with its own provider configuration", tree(call("for_each = {}"), call(), OWN_TLS)),
    (
        "Module with its own provider configuration",
        tree(pet() + call("depends_on = [random_pet.p]"), OWN_TLS),
    ),
    ("Invalid provider reference", tree(EACH + pet("provider = random.each"))),
    ("Invalid provider reference", tree(EAST + pet('provider = random.east["a"]'))),
    ("Invalid provider reference", tree(EACH + passing("random = random.each"), DECLARED)),
    ("Duplicate provider", tree(EAST + passing("random = random.east, random = random"), DECLARED)),
    ("Invalid for_each argument", tree(provider('alias = "a"', 'for_each = ["a"]'))),
    ("Invalid for_each argument", tree(provider('alias = "a"', "for_each = sensitive({})"))),
    (
        "Invalid import provider argument",
        tree(
            EAST
            + pet()
            + block("import", "to = random_pet.p", 'id = "x"', "provider = random.east")
        ),
    ),
]


@pytest.mark.parametrize(("files", "prefix", "expected"), BINDINGS)
def test_defaults_are_inherited_and_aliases_passed(tmp_path, files, prefix, expected):
    assert str(binding_of(load(tmp_path, files), f"{prefix}random_pet.p").address) == expected


@pytest.mark.parametrize(("summary", "files"), REFUSED)
def test_wrong_wiring_is_refused_once(tmp_path, summary, files):
    assert [found.summary for found in errors(tmp_path, files)] == [summary]


def test_a_module_that_expects_aliases_can_be_validated_as_the_root(tmp_path):
    assert errors(tmp_path, EXPECTS + pet("provider = random.inner"), standalone=False) == []


def test_an_empty_block_for_what_is_passed_is_no_configuration(tmp_path):
    configuration = load(tmp_path, tree(EAST + passing("random = random.east"), provider()))
    assert list(map(str, configuration.provider_blocks)) == [f"{RANDOM}.east"]


def test_an_instance_key_is_evaluated_where_it_is_written(tmp_path):
    root = EACH + pet('provider = random.each["a"]') + passing("random = random.each[each.key]")
    configuration = load(tmp_path, tree(root, DECLARED + call(), pet()))
    own = binding_of(configuration, "random_pet.p")
    passed = binding_of(configuration, "module.m.module.m.random_pet.p")
    assert (own.key.value, own.key_call) == ("a", None)
    assert (passed.key.range.text, passed.key_call) == ("each.key", ("m",))
    assert configuration.provider_blocks[own.address].instances == {"a": "a", "b": "b"}


def test_the_same_for_each_on_provider_and_resource_is_warned_of(tmp_path):
    text = block("locals", "all = { a = 1 }") + provider('alias = "e"', "for_each = local.all")
    text += pet("for_each = local.all", "provider = random.e[each.key]")
    (warning,) = attempt(tmp_path, text)[1]
    assert (warning.is_error, warning.range.line) == (False, 9)


def test_requirements_join_constraints_and_include_implied_providers(tmp_path):
    root = requiring('random = { version = ">= 3" }') + call()
    root += block("import", "to = local_file.new", 'id = "x"')
    child = requiring('dice = { source = "HashiCorp/random", version = "~> 3.1" }') + OWN_TLS
    requirements = load(tmp_path, tree(root, child)).requirements
    assert {source.type: str(each.constraints) for source, each in requirements.items()} == {
        "random": ">= 3.0.0, ~> 3.1",
        "tls": "",
        "local": "",
    }


def test_unqualified_providers_belong_to_the_default_host(tmp_path):
    write(
        tmp_path, requiring('a = { source = "acme/a" }', 'b = { source = "x.io/acme/b" }') + pet()
    )
    loaded = loader_of(tmp_path).load(installer_of(tmp_path), TERRAFORM_REGISTRY, Diagnostics())
    assert list(map(str, loaded.requirements)) == [
        "registry.terraform.io/acme/a",
        "x.io/acme/b",
        "registry.terraform.io/hashicorp/random",
    ]


def test_provider_meta_is_found_by_source(tmp_path):
    text = requiring('dice = { source = "hashicorp/random" }')
    root = load(tmp_path, text + block("terraform", block('provider_meta "dice"', "a = 1"))).root
    assert list(root.meta(root.provider_source("random")).just_arguments(Diagnostics())) == ["a"]
    assert root.meta(root.provider_source("tls")) is None


def test_a_provider_may_be_called_null(tmp_path):
    root = block('provider "null"', 'alias = "a"', "for_each = { k = 1 }")
    root += block('provider "null"') + passing('null = null, null.b = null.a["k"]')
    child = requiring("null = { configuration_aliases = [null.b] }")
    child += block('resource "null_resource" "r"', "provider = null.b")
    binding = binding_of(load(tmp_path, tree(root, child)), "module.m.null_resource.r")
    assert (binding.address.source.type, binding.address.alias) == ("null", "a")
