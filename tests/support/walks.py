"""Graphs and walks with times of the test's choosing."""

from iac_core.addresses.parsing import parse_instance
from iac_core.addresses.resources import ObjectAddress
from iac_core.events import GraphBuilt, GraphNode, NodeChanged, NodeKind, Operation, Phase, Status
from iac_tui.session.walk import Walk


def change(label, *waits_for, operation=Operation.CREATE, estimate=None):
    address = ObjectAddress(parse_instance(label))
    module = address.instance.module.path
    return GraphNode(NodeKind.CHANGE, label, module, waits_for, None, address, operation, estimate)


def node(kind, label, *waits_for):
    return GraphNode(kind, label, (), waits_for)


def walk_of(*nodes, phase=Phase.APPLY):
    return Walk(GraphBuilt(phase, nodes))


def ran(number, start, end=None, status=Status.DONE):
    started = NodeChanged(number, Status.RUNNING, start)
    return [started] if end is None else [started, NodeChanged(number, status, end)]
