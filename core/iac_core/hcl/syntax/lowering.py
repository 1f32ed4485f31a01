"""Builds nodes as the parser completes each rule of the grammar. There is no parse tree."""

from typing import Any, TypeAlias

from iac_core.diagnostics import error
from iac_core.hcl import nodes
from iac_core.hcl.body import Argument, Block
from iac_core.hcl.nodes import Expression, span
from iac_core.hcl.syntax.limits import MAX_NESTING, check_depth
from iac_core.hcl.syntax.native_body import NativeBody
from iac_core.hcl.syntax.suffixes import Key, LegacyIndex, Star, Suffix, apply_suffixes
from iac_core.hcl.syntax.templates import Insertion, Loop, build_template
from iac_core.hcl.syntax.tokens import Token, number
from iac_core.values.model import NULL, Value
from iac_core.values.text import normalise

Parts: TypeAlias = list[Any]
"""The parts are what matched each symbol of a rule; the grammar gives their types."""

_Item: TypeAlias = tuple[Expression, Expression]

_CONSTANTS: dict[str, Value] = {"true": True, "false": False, "null": NULL}
_PRECEDENCE = (("||",), ("&&",), ("==", "!="), ("<", ">", "<=", ">="), ("+", "-"), ("*", "/", "%"))


class Lowering:
    """Has a method for each rule or alias of the grammar."""

    def nothing(self, _: Parts) -> Parts:
        return []

    def begin(self, parts: Parts) -> Parts:
        return parts

    def append_first(self, parts: Parts) -> Parts:
        items: Parts = parts[0]
        items.append(parts[1])
        return items

    def append_last(self, parts: Parts) -> Parts:
        items: Parts = parts[0]
        items.append(parts[-1])
        return items

    def append_rest(self, parts: Parts) -> Parts:
        items: Parts = parts[0]
        items += parts[1:]
        return items

    def _only(self, parts: Parts) -> Any:
        return parts[0]

    start = identifier = string_part = _only

    def lone_expression(self, parts: Parts) -> Parts:
        check_depth(parts[0])
        return parts

    def attribute(self, parts: Parts) -> Argument:
        name, _, expression = parts
        range = span(name.range, expression.range)
        if range.end - range.start > MAX_NESTING:
            check_depth(expression)
        return Argument(name.text, expression, range, name.range)

    def block(self, parts: Parts) -> Block:
        header, opener, _, items, closer = parts
        return _block(header, NativeBody.of(items, opener.range), closer)

    def one_line_block(self, parts: Parts) -> Block:
        header, opener, *items, closer = parts
        return _block(header, NativeBody.of(items, opener.range), closer)

    def conditional(self, parts: Parts) -> Expression:
        condition, _, if_true, _, if_false = parts
        range = span(condition.range, if_false.range)
        return nodes.Conditional(range, condition, if_true, if_false)

    def operation(self, parts: Parts) -> Expression:
        chain = parts[0]
        return _operation(chain[::2], [token.text for token in chain[1::2]])

    def unary_op(self, parts: Parts) -> Expression:
        operator, operand = parts
        return nodes.Unary(span(operator.range, operand.range), operator.text, operand)

    def literal(self, parts: Parts) -> Expression:
        token = parts[0]
        return nodes.Literal(token.range, _literal_value(token))

    def variable(self, parts: Parts) -> Expression:
        token = parts[0]
        if token.text in _CONSTANTS:
            return nodes.Literal(token.range, _CONSTANTS[token.text])
        return nodes.Traversal(token.range, token.text, ())

    def group(self, parts: Parts) -> Expression:
        opener, inner, closer = parts
        return nodes.Group(span(opener.range, closer.range), inner)

    def suffixed(self, parts: Parts) -> Expression:
        return apply_suffixes(*parts)

    def attribute_step(self, parts: Parts) -> Suffix:
        dot, name = parts
        return nodes.AttributeStep(span(dot.range, name.range), name.text)

    def legacy_index(self, parts: Parts) -> Suffix:
        dot, key = parts
        range = span(dot.range, key.range)
        if "." in key.text or key.text.startswith('"'):
            detail = 'After a dot comes a name or one whole number. Use brackets: a[0][1], a["b"].'
            raise error("Invalid attribute name", detail, range)
        return LegacyIndex(range, number(key.text, key.range))

    def attribute_splat(self, parts: Parts) -> Suffix:
        return Star(span(parts[0].range, parts[-1].range), is_full=False)

    def full_splat(self, parts: Parts) -> Suffix:
        return Star(span(parts[0].range, parts[-1].range), is_full=True)

    def index(self, parts: Parts) -> Suffix:
        opener, key, closer = parts
        range = span(opener.range, closer.range)
        if isinstance(key, nodes.Literal):
            return nodes.IndexStep(range, key.value)
        return Key(range, key)

    def tuple(self, parts: Parts) -> Expression:
        items = tuple(parts[1:-1:2])
        return nodes.TupleConstructor(span(parts[0].range, parts[-1].range), items)

    def object(self, parts: Parts) -> Expression:
        items = tuple(parts[1]) if len(parts) > 2 else ()
        return nodes.ObjectConstructor(span(parts[0].range, parts[-1].range), items)

    def object_elem(self, parts: Parts) -> _Item:
        key, _, value = parts
        if isinstance(key, nodes.Traversal):
            if not key.steps:
                key = nodes.BareKey(key.range, key.root)
        elif isinstance(key, nodes.Literal) and (word := nodes.keyword_of(key)):
            key = nodes.BareKey(key.range, word)
        return key, value

    def function_call(self, parts: Parts) -> Expression:
        names, arguments = parts[0], parts[2] if len(parts) > 3 else []
        return nodes.Call(
            span(names[0].range, parts[-1].range),
            "::".join([name.text for name in names]),
            span(names[0].range, names[-1].range),
            tuple(arguments[::2]),
            len(arguments) > 1 and isinstance(last := arguments[-1], Token) and last.text == "...",
        )

    arguments = begin

    def for_intro(self, parts: Parts) -> Loop:
        return _loop(parts[1:-1])

    def for_cond(self, parts: Parts) -> Expression:
        condition: Expression = parts[1]
        return condition

    def for_tuple_expr(self, parts: Parts) -> Expression:
        opener, loop, value, *rest, closer = parts
        head = span(opener.range, closer.range), loop.key_name, loop.value_name, loop.collection
        return nodes.For(*head, None, value, rest[0] if rest else None)

    def for_object_expr(self, parts: Parts) -> Expression:
        opener, loop, key, _, value, *rest, closer = parts
        groups = bool(rest) and isinstance(rest[0], Token)
        condition = rest[-1] if len(rest) > groups else None
        head = span(opener.range, closer.range), loop.key_name, loop.value_name, loop.collection
        return nodes.For(*head, key, value, condition, groups)

    def string(self, parts: Parts) -> Expression:
        opener, *pieces, closer = parts
        range = span(opener.range, closer.range)
        return build_template(pieces, range, unindent=opener.text.startswith("<<-"))

    def interpolation(self, parts: Parts) -> Insertion:
        opener, expression, closer = parts
        return Insertion(opener, closer, "", expression)

    def template_if_start(self, parts: Parts) -> Insertion:
        opener, keyword, *condition, closer = parts
        return Insertion(opener, closer, keyword.text, condition[0] if condition else None)

    template_else = template_endif = template_endfor = template_if_start

    def template_for_start(self, parts: Parts) -> Insertion:
        return Insertion(parts[0], parts[-1], "for", _loop(parts[2:-1]))


def _loop(parts: Parts) -> Loop:
    """The parts are those of `key, value in collection`, where the key is optional."""
    return Loop(parts[0].text if len(parts) > 3 else None, parts[-3].text, parts[-1])


def _literal_value(token: Token) -> Value:
    text = token.text
    return normalise(text[1:-1]) if text[0] == '"' else number(text, token.range)


def _block(header: list[Token | Expression], body: NativeBody, closer: Token) -> Block:
    first = header[0].range
    type, *labels = map(_label, header)
    header_range = span(first, header[-1].range)
    return Block(type, tuple(labels), body, header_range, span(first, closer.range))


def _label(label: Token | Expression) -> str:
    match label:
        case Token(type="NAME"):
            return label.text
        case Token() if label.text.startswith('"'):
            return normalise(label.text[1:-1])
        case nodes.Literal(value=str(text)) if label.range.text.startswith('"'):
            return text
    detail = "A label is a name or a quoted string, with no interpolation or directive."
    raise error("Invalid block label", detail, label.range)


def _operation(operands: list[Expression], operators: list[str]) -> Expression:
    """Splits a flat run of operators at those that bind most loosely."""
    if not operators:
        return operands[0]
    range = span(operands[0].range, operands[-1].range)
    if len(operators) == 1:
        return nodes.OperatorChain(range, tuple(operands), tuple(operators))
    present = set(operators)
    loosest = next(level for level in _PRECEDENCE if not present.isdisjoint(level))
    cuts = [i for i, operator in enumerate(operators) if operator in loosest]
    runs = zip([-1, *cuts], [*cuts, len(operators)], strict=True)
    parts = [_operation(operands[a + 1 : b + 1], operators[a + 1 : b]) for a, b in runs]
    return nodes.OperatorChain(range, tuple(parts), tuple([operators[i] for i in cuts]))
