"""`graph` and `providers`."""

from msgspec import json

from iac_core.addresses.resources import path_prefix
from iac_core.engine.inspecting import graph_of
from iac_core.engine.job import Job, providers_needed
from iac_core.evaluation.graph import Graph, ProviderNode, ResourceNode
from iac_core.hcl.quoting import quote
from iac_core.schema.json_form import schema_json
from iac_tui.cli.flags import UsageError
from iac_tui.cli.session import Session, with_session


@with_session
def graph(session: Session) -> int:
    async def work(job: Job) -> Graph:
        return await graph_of(job, job.state())

    session.terminal.write(_dot(session.perform(work)))
    return 0


def _dot(graph: Graph) -> str:
    """An arrow points at what is needed. Those that follow from others are left out."""
    import networkx

    whole: networkx.DiGraph[str] = networkx.DiGraph()
    whole.add_edges_from((node.label, need.label) for node in graph.nodes for need in node.needs)
    shapes = {ResourceNode: "box", ProviderNode: "diamond"}
    nodes = (f"{quote(n.label)} [shape = {shapes.get(type(n), 'note')}]" for n in graph.nodes)
    edges = (f"{quote(a)} -> {quote(b)}" for a, b in networkx.transitive_reduction(whole).edges)
    body = "".join(f"  {line}\n" for line in (*sorted(nodes), *sorted(edges)))
    return f"digraph {{\n  rankdir = RL\n{body}}}\n"


@with_session
def providers(session: Session) -> int:
    def work(job: Job) -> list[str]:
        state = job.state()
        configuration = job.site.configuration(state, standalone=False)
        lines = ["Providers that the configuration needs:"]
        for source, requirement in sorted(configuration.requirements.items()):
            users = {
                path_prefix(module.path)[:-1] or "the root module"
                for module in configuration.modules.values()
                for block in module.module.resources.values()
                if module.provider_source(block.provider.name) == source
            }
            lines.append(f"  provider[{source}] {requirement.constraints}".rstrip())
            lines += [f"    used in {user}" for user in sorted(users)]
        if stored := sorted(providers_needed(None, state)):
            lines += ["Providers that the state needs:", *(f"  provider[{s}]" for s in stored)]
        return lines

    session.printer.say("\n".join(session.do(work)))
    return 0


@with_session
def schemas(session: Session) -> int:
    if not session.arguments.on("json"):
        raise UsageError("This command prints only JSON, and needs -json to say so.")

    async def work(job: Job) -> bytes:
        await job.load(job.state(), standalone=False)
        found = {
            str(source): schema_json(each) for source, each in sorted(job.pool.schemas.items())
        }
        return json.encode(
            {"format_version": "1.0"} | ({"provider_schemas": found} if found else {})
        )

    session.terminal.write(session.perform(work) + b"\n")
    return 0
