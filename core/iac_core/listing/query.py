"""Evaluates the `list` blocks of query files, each after those that it refers to."""

import asyncio
from collections.abc import Callable, Iterable, Iterator, Mapping

from msgspec import Struct
from msgspec.structs import replace

from iac_core.addresses.providers import ProviderAddress
from iac_core.addresses.references import reference
from iac_core.addresses.resources import Key
from iac_core.config.query_files import ListBlock, QueryFiles, query_name
from iac_core.config.tree import ModuleNode
from iac_core.diagnostics import (
    DiagnosticError,
    Diagnostics,
    Range,
    collecting,
    did_you_mean,
    error,
)
from iac_core.evaluation.expansion import expand
from iac_core.evaluation.graph import Graph, Node
from iac_core.evaluation.providers import decoded, place_in
from iac_core.evaluation.references import InReach, referent, setting_of
from iac_core.evaluation.schemas import Schemas
from iac_core.evaluation.scope import InstanceScope, Scope, instance_scope
from iac_core.graphs import in_order, shortest_loops
from iac_core.hcl.analysis import free_traversals
from iac_core.hcl.eval.context import Function
from iac_core.hcl.eval.evaluate import evaluate
from iac_core.hcl.merge import EMPTY_BODY
from iac_core.hcl.nodes import Call, Expression, Traversal
from iac_core.lifecycle.objects import with_marks
from iac_core.listing.calls import Caller
from iac_core.listing.explorer import listable_types
from iac_core.listing.model import Found, ListResult
from iac_core.schema.model import BlockSchema
from iac_core.schema.references import expressions
from iac_core.values.convert import convert
from iac_core.values.describe import type_name
from iac_core.values.errors import ConversionError
from iac_core.values.model import NULL, Null, ObjectValue, TupleValue, Value, is_wholly_known
from iac_core.values.quoting import quote
from iac_core.values.rebuild import without_marks
from iac_core.values.types import BOOL, NUMBER, STRING, Type

_DEFAULT_LIMIT = 100


class _QueryScope(Struct, frozen=True):
    """Adds the lists, and the local values that read them, to the root module's names."""

    inner: Scope | InstanceScope
    values: Mapping[str, Value]

    def function(self, call: Call) -> Function:
        return self.inner.function(call)

    def resolve(self, traversal: Traversal) -> tuple[Value, int]:
        if (name := query_name(traversal)) in self.values:
            return self.values[name], name.count(".")
        return self.inner.resolve(traversal)


class Query:
    """Links the query files to a root's graph. Raises `DiagnosticError` for their mistakes."""

    def __init__(self, files: QueryFiles, graph: Graph, schemas: Schemas) -> None:
        self._files = files
        self._schemas = schemas
        self._root: ModuleNode = graph.configuration.root
        self._waits: dict[str, list[str]] = {name: [] for name in (*files.lists, *files.locals)}
        self._values: dict[str, Value] = {}
        self._results: dict[str, list[ListResult]] = {}
        self._on_found: Callable[[Found], object] | None = None
        self.needs: set[Node] = set()
        """These nodes must be evaluated before the query runs."""
        diagnostics = Diagnostics()
        for name, local in files.locals.items():
            self._link(name, free_traversals(local.expression), InReach(), graph, diagnostics)
        for name, block in files.lists.items():
            with collecting(diagnostics):
                self.needs.add(graph.providers[self._root.binding(block.provider).address])
                if block.repetition:
                    counted = free_traversals(block.repetition.expression)
                    self._link(name, counted, InReach(), graph, diagnostics)
                inner = list(self._traversals(block))
                self._link(name, inner, setting_of(block.repetition), graph, diagnostics)
        diagnostics.raise_errors()
        self._refuse_cycles()

    def _schema(self, block: ListBlock) -> BlockSchema:
        source = self._root.binding(block.provider).address.source
        types = listable_types(self._schemas[source])
        if block.type not in types:
            detail = f'The provider {source} cannot list "{block.type}".'
            is_known = block.type in self._schemas[source].resources
            remedy = " Import it by its id." if is_known else did_you_mean(block.type, types)
            raise error("Invalid list resource", detail + remedy, block.range)
        return self._schemas[source].lists[block.type].block

    def _traversals(self, block: ListBlock) -> Iterator[Traversal]:
        schema = self._schema(block)
        for expression in filter(None, (block.limit, block.include_resource, block.provider.key)):
            yield from free_traversals(expression)
        for _, expression, iterators in expressions(block.config or EMPTY_BODY, schema):
            yield from (each for each in free_traversals(expression) if each.root not in iterators)

    def _link(
        self,
        name: str,
        traversals: Iterable[Traversal],
        setting: InReach,
        graph: Graph,
        diagnostics: Diagnostics,
    ) -> None:
        for traversal in traversals:
            with collecting(diagnostics):
                if (other := query_name(traversal)) in self._waits:
                    self._waits[name].append(other)
                elif traversal.root == "list":
                    remedy = did_you_mean(other, self._files.lists)
                    detail = f"The query files have no {other or 'such list'}.{remedy}"
                    raise error("Reference to undeclared list", detail, traversal.range)
                elif node := referent(reference(traversal), graph.names[()], setting):
                    self.needs.add(node)

    def _refuse_cycles(self) -> None:
        names = list(self._waits)
        positions = {name: position for position, name in enumerate(names)}
        waits = [[positions[other] for other in self._waits[name]] for name in names]
        if in_order(waits) is None:
            loop = [names[position] for position in next(iter(shortest_loops(waits)))]
            first = self._files.lists.get(loop[0]) or self._files.locals[loop[0]]
            detail = f"Each of these needs the next: {' → '.join([*loop, loop[0]])}."
            raise error("Dependency cycle", detail, first.range)

    async def run(
        self, caller: Caller, scope: Scope, generate: Callable[[Found], object] | None
    ) -> list[ListResult]:
        """Reports a list's failure to the run, and skips only what refers to that list.

        If code is to be generated, `generate` is given each object as it arrives.
        """
        self._on_found = generate
        read = {name for names in self._waits.values() for name in names}

        async def visit(name: str) -> None:
            await asyncio.gather(*(tasks[other] for other in self._waits[name]))
            if any(other not in self._values for other in self._waits[name]):
                return
            try:
                if block := self._files.lists.get(name):
                    await self._block(caller, block, scope, bool(generate) and name in read)
                else:
                    expression = self._files.locals[name].expression
                    self._values[name] = evaluate(expression, _QueryScope(scope, self._values))
            except DiagnosticError as failure:
                caller.run.report(failure.diagnostics, name)

        tasks = {name: asyncio.create_task(visit(name)) for name in self._waits}
        await asyncio.gather(*tasks.values())
        return [each for name in self._files.lists for each in self._results.get(name, ())]

    async def _block(self, caller: Caller, block: ListBlock, scope: Scope, whole: bool) -> None:
        instances = expand(block.repetition, _QueryScope(scope, self._values))
        if instances is None:
            assert block.repetition
            raise _not_known(block.repetition.kind, block.repetition.expression.range)

        async def one(position: int, key: Key) -> ListResult | None:
            context = _QueryScope(instance_scope(scope, key, instances[key]), self._values)
            index = quote(key) if isinstance(key, str) else key
            address = block.address if key is None else f"{block.address}[{index}]"
            stem = block.name if key is None else f"{block.name}_{position}"
            try:
                return await self._instance(caller, block, context, address, stem, whole)
            except DiagnosticError as failure:
                caller.run.report(failure.diagnostics, address)
                return None

        results = await asyncio.gather(*(one(*each) for each in enumerate(instances)))
        listed = self._results[block.address] = [each for each in results if each]
        if len(listed) == len(results):
            values = [_value_of(each) for each in listed]
            kind = block.repetition.kind if block.repetition else ""
            if kind == "for_each":
                by_key = dict(zip(map(str, instances), values, strict=True))
                self._values[block.address] = ObjectValue(by_key)
            else:
                self._values[block.address] = TupleValue(values) if kind else values[0]

    async def _instance(
        self,
        caller: Caller,
        block: ListBlock,
        context: _QueryScope,
        address: str,
        stem: str,
        whole: bool,
    ) -> ListResult:
        schema, provider = self._schema(block), self._provider(caller, block, context)
        if block.config is None and any(each.required for each in schema.attributes.values()):
            wanted = " and ".join(n for n, each in schema.attributes.items() if each.required)
            detail = f"To list {block.type}, add a config block that sets {wanted}."
            raise error("Missing config block", detail, block.range)
        config = decoded(block.config or EMPTY_BODY, schema, context, caller.run)
        if not is_wholly_known(config):
            raise _not_known("config", block.range)
        limit = _argument("limit", block.limit, NUMBER, context, _DEFAULT_LIMIT)
        if type(limit) is not int or not 0 <= limit < 2**63:
            detail = '"limit" must be a whole number, zero or more.'
            raise error("Invalid limit argument", detail, (block.limit or block).range)
        include = _argument("include_resource", block.include_resource, BOOL, context, False)
        found: list[Found] = []

        def take(each: Found) -> None:
            found.append(each)
            if self._on_found:
                self._on_found(each)

        said = await caller.list(
            provider,
            block.type,
            without_marks(config),
            take,
            include_objects=whole or include is True,
            limit=limit,
        )
        caller.run.report_from_provider(
            address, lambda path: place_in(block.config, schema, block.range, path), said
        )
        return ListResult(
            address,
            block.type,
            NULL if block.config is None else with_marks(schema, config, ()),
            self._schemas[provider.source].identities[block.type].version,
            tuple(found),
            tuple(f"{stem}_{position}" for position in range(len(found))),
        )

    def _provider(self, caller: Caller, block: ListBlock, context: _QueryScope) -> ProviderAddress:
        address = self._root.binding(block.provider).address
        if block.provider.key:
            key = _argument("provider", block.provider.key, STRING, context, "")
            address = replace(address, key=str(key))
        if address not in caller.providers:
            detail = f"The configuration does not have {address}."
            raise error("Provider instance not present", detail, block.provider.range)
        return address


def _not_known(name: str, range: Range) -> DiagnosticError:
    detail = f'"{name}" depends on something that is not known until apply.'
    return error(f"Invalid {name} argument", detail, range)


def _argument(
    name: str, expression: Expression | None, type: Type, context: _QueryScope, default: Value
) -> Value:
    if expression is None:
        return default
    value = without_marks(evaluate(expression, context))
    if not is_wholly_known(value):
        raise _not_known(name, expression.range)
    try:
        return default if isinstance(value, Null) else convert(value, type)
    except ConversionError:
        detail = f'"{name}" must be a {type_name(type)}.'
        raise error(f"Invalid {name} argument", detail, expression.range) from None


def _value_of(result: ListResult) -> Value:
    data = [
        ObjectValue(
            {"display_name": each.display_name, "identity": each.identity, "state": each.value}
        )
        for each in result.objects
    ]
    return ObjectValue({"data": TupleValue(data), "config": result.config})
