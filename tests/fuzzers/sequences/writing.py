"""A layout as the files of a configuration."""

import json

from msgspec import Struct


class Dialect(Struct):
    """The resource type that a layout is written for."""

    type: str
    arguments: str
    """With {label}, {value} and {force}."""
    attributes: dict[str, str]
    """What a link may read: the `id`, an argument as `given`, and one `made` by applying."""


TERRAFORM_DATA = Dialect(
    "terraform_data",
    "input = {value}\ntriggers_replace = {force}",
    {"id": "id", "given": "input", "made": "output"},
)
SCRIPTED = Dialect(
    "scripted_thing",
    "name = {label}\nvalue = sha1(jsonencode({value}))\nforce = sha1(jsonencode({force}))",
    {"id": "id", "given": "value", "made": "result"},
)

_DATA = 'backend = "local"\nconfig = {{ path = "other.tfstate" }}\ndefaults = {{ v = {value} }}'
_VALIDATION = 'validation {\ncondition = jsonencode(var.given) != ""\nerror_message = "No."\n}'
_OTHER_STATE = '{"version":4,"serial":1,"lineage":"other","outputs":{},"resources":[]}'
_PROVISIONERS = """provisioner "local-exec" {{
  command = "test ! -e broken/create-{name} && test ! -e broken/create-{name}-{place}"
  on_failure = {on_failure}
}}
provisioner "local-exec" {{
  when = destroy
  command = "test ! -e broken/destroy-{name} && test ! -e broken/destroy-{name}-{key}"
}}"""


def files(root, dialect):
    found = {"other.tfstate": _OTHER_STATE}
    for path, layout in root.everywhere():
        folder = "".join(f"{call.name}/" for call in path)
        found[f"{folder}main.tf"] = _Writer(layout, dialect, nested=bool(path)).text()
    return found


def address(kind, name, dialect):
    prefixes = {"resource": dialect.type, "data": "data.terraform_remote_state", "module": "module"}
    call, _, name = name.rpartition("/")
    return f"module.{call}." * bool(call) + f"{prefixes[kind]}.{name}"


def _block(header, *lines):
    return "\n".join([f"{header} {{", *filter(None, lines), "}"])


def _key(item):
    if not item.is_keyed:
        return ""
    return "${each.key}" if isinstance(item.keys, tuple) else "${count.index}"


class _Writer:
    def __init__(self, layout, dialect, *, nested):
        self._layout = layout
        self._dialect = dialect
        self._nested = nested
        self._locals = []

    def text(self):
        blocks = [getattr(self, f"_{item.kind}")(item) for item in self._layout.items]
        for kind, old, new in self._layout.moved:
            ends = (address(kind, name, self._dialect) for name in (old, new))
            blocks.append(_block("moved", "from = {}\nto = {}".format(*ends)))
        for kind, name, destroy in self._layout.removed:
            lifecycle = _block("lifecycle", f"destroy = {str(destroy).lower()}")
            blocks.append(
                _block("removed", f"from = {address(kind, name, self._dialect)}", lifecycle)
            )
        if self._nested:
            blocks += [_block('variable "given"', _VALIDATION), _block('variable "label"')]
            if not any(item.kind == "output" for item in self._layout.items):
                blocks.append(_block('output "label"', "value = var.label"))
        return "\n".join([*blocks, _block("locals", *self._locals), ""])

    def _address(self, item):
        return address(item.kind, item.name, self._dialect)

    def _read(self, link):
        target = self._layout.named(link.target)
        part = "defaults" if target.kind == "data" else self._dialect.attributes[link.attribute]
        if target.body:
            part = next((i.name for i in target.body.items if i.kind == "output"), "label")
        whole = self._address(target)
        if target.keys is None:
            return whole if target.body and not link.picks else f"{whole}.{part}"
        if link.picks and target.suffixes:
            return f'try({whole}{target.suffixes[0]}.{part}, "none")'
        if isinstance(target.keys, tuple):
            return f"[for o in {whole} : o.{part}]"
        return f"{whole}[*].{part}"

    def _value(self, item):
        parts = [str(item.value), *(self._read(k) for k in item.links if k.how == "value")]
        for link in item.links:
            if link.how == "local":
                self._locals.append(f"{item.name}_{link.target} = {self._read(link)}")
                parts.append(f"local.{item.name}_{link.target}")
        if self._nested and "deaf" not in item.traits:
            parts.append("var.given")
        if "sensitive" in item.traits:
            parts[0] = f"sensitive({parts[0]})"
        return f"[{', '.join(parts)}]"

    def _conditions(self, item, keyword):
        test = "== 0" if "refuses" in item.traits else "> 0"
        return [
            _block(
                keyword,
                f"condition = length(sha1(jsonencode({self._read(link)}))) {test}",
                'error_message = "Refused."',
            )
            for link in item.links
            if link.how == "condition"
        ]

    def _meta(self, item, *lifecycle):
        lines = []
        keys = json.dumps(item.keys)
        for link in item.links:
            if link.how == "keys":
                keys = f"[{keys}, {self._read(link)}][0]"
            elif link.how == "late":
                digest = f"nonsensitive(sensitive(sha1(jsonencode({self._read(link)}))))"
                keys = f'jsondecode(length({digest}) > 0 ? jsonencode({keys}) : "null")'
        if isinstance(item.keys, bool):
            lifecycle += (f"enabled = {keys}",)
        elif isinstance(item.keys, tuple):
            lines.append(f"for_each = toset({keys})")
        elif item.keys is not None:
            lines.append(f"count = {keys}")
        awaited = [self._layout.named(k.target) for k in item.links if k.how == "depends_on"]
        if awaited:
            lines.append(f"depends_on = [{', '.join(map(self._address, awaited))}]")
        return [*lines, _block("lifecycle", *lifecycle) if any(lifecycle) else ""]

    def _label(self, item):
        return f'"{"${var.label}." if self._nested else ""}{item.name}{_key(item)}"'

    def _resource(self, item):
        dialect, traits = self._dialect, item.traits
        forces = [str(item.force), *(self._read(k) for k in item.links if k.how == "force")]
        triggers = list(filter(None, (self._trigger(k) for k in item.links if k.how == "trigger")))
        outcome = "false" if "disappoints" in traits else "true"
        postcondition = f'condition = (length(self.id) > 0) == {outcome}\nerror_message = "No."'
        provisioners = _PROVISIONERS.format(
            name=item.name,
            key=_key(item),
            place="${var.label}" if self._nested and not item.is_keyed else _key(item),
            on_failure="continue" if "shrugs" in traits else "fail",
        )
        return _block(
            f'resource "{dialect.type}" "{item.name}"',
            dialect.arguments.format(
                label=self._label(item), value=self._value(item), force=f"[{', '.join(forces)}]"
            ),
            *self._meta(
                item,
                "create_before_destroy = true" * ("creates_first" in traits),
                "prevent_destroy = true" * ("protected" in traits),
                f"ignore_changes = [{dialect.attributes['given']}]" * ("ignores" in traits),
                f"replace_triggered_by = [{', '.join(triggers)}]" * bool(triggers),
                *self._conditions(item, "precondition"),
                _block("postcondition", postcondition) * bool({"promises", "disappoints"} & traits),
            ),
            provisioners * (dialect is TERRAFORM_DATA),
        )

    def _trigger(self, link):
        target = self._layout.named(link.target)
        if target.kind != "resource" or not target.suffixes:
            return None
        instance = self._address(target) + target.suffixes[0]
        if link.attribute == "id":
            return instance if link.picks else self._address(target)
        return f"{instance}.{self._dialect.attributes[link.attribute]}"

    def _data(self, item):
        return _block(
            f'data "terraform_remote_state" "{item.name}"',
            _DATA.format(value=self._value(item)),
            *self._meta(item, *self._conditions(item, "precondition")),
        )

    def _module(self, item):
        return _block(
            f'module "{item.name}"',
            f'source = "./{item.name}"\nlabel = {self._label(item)}\ngiven = {self._value(item)}',
            *self._meta(item),
        )

    def _output(self, item):
        return _block(
            f'output "{item.name}"',
            f"value = {self._value(item)}",
            f"sensitive = {str(self._nested == ('promises' in item.traits)).lower()}",
            *self._conditions(item, "precondition"),
            *self._meta(item),
        )

    def _check(self, item):
        assertions = self._conditions(item, "assert")
        if any(link.how == "value" for link in item.links):
            read = f"data.terraform_remote_state.{item.name}.defaults"
            condition = f'condition = jsonencode({read}) != ""\nerror_message = "No."'
            header = f'data "terraform_remote_state" "{item.name}"'
            assertions.append(_block(header, _DATA.format(value=self._value(item))))
            assertions.append(_block("assert", condition))
        return _block(f'check "{item.name}"', *assertions) if assertions else ""
