"""Measures the least that a phase could take: start-up, plus its provider calls with nothing else.

    python -m tests.benchmarks.floor pairs:1000 replan

Start-up is the same phase on ten resources. The calls are recorded from a real run, and sent again
as bytes through bare gRPC stubs, ten at a time, to new processes. Each figure is a median of five.
"""

import asyncio
import gc
import statistics
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

from iac_core.providers.plugin import methods
from iac_core.providers.plugin.channel import GrpcChannel
from iac_core.providers.plugin.process import PluginProcess
from iac_core.runtime.event_loop import LoopThread
from tests.benchmarks.compare import OURS, PHASES, one_run
from tests.benchmarks.workloads import WORKLOADS
from tests.support import peers
from tests.support.command import iac_tui
from tests.support.folders import write

RUNS = 5
PARALLELISM = 10
SETTING_UP = (methods.SCHEMA, methods.VALIDATE_PROVIDER, methods.CONFIGURE)


def recorded(folder, phase):
    """Each call of the phase: the provider's binary, the method and the request."""
    calls, call = [], GrpcChannel.call

    def recording(connection, method, request):
        calls.append((connection._process._executable, method, request.SerializeToString()))
        return call(connection, method, request)

    iac_tui(folder, *peers.init_args(), environ=peers.environment())
    with mock.patch.object(GrpcChannel, "call", recording):
        for name, words in PHASES.items():
            calls.clear()
            finished = iac_tui(folder, *words, environ=peers.environment())
            assert finished.code == 0, finished.text
            if name == phase:
                return calls
    raise SystemExit(f"The phases are {', '.join(PHASES)}.")


async def replayed(folder, calls):
    """The seconds that the calls take, once the providers are configured."""
    connections, stubs, requests = {}, {}, []
    for binary, method, request in calls:
        if binary not in connections:
            process = PluginProcess.start(binary, folder, peers.environment())
            connections[binary] = GrpcChannel(process, process.endpoint.result())
        connection = connections[binary]
        if (binary, method) not in stubs:
            stubs[binary, method] = connection._open().unary_unary(method.path(connection.protocol))
        if method in SETTING_UP:
            await stubs[binary, method](request)
        else:
            requests.append((stubs[binary, method], request))

    async def send(queue):
        for stub, request in queue:
            await stub(request)

    queue, began = iter(requests), time.perf_counter()
    await asyncio.gather(*(send(queue) for _ in range(PARALLELISM)))
    seconds = time.perf_counter() - began
    await asyncio.gather(*(connection.close() for connection in connections.values()))
    return seconds


def whole(work, phase):
    runs = (one_run([OURS], work, [phase], flags=[]) for _ in range(RUNS))
    return statistics.median(figures[phase][0] for figures, _ in runs)


def main(work, phase):
    name, size = work.split(":")
    files = WORKLOADS[name](int(size))
    start_up, actual = whole(f"{name}:10", phase), whole(work, phase)
    with tempfile.TemporaryDirectory(prefix="bench-") as temporary:
        folder = Path(temporary)
        write(folder, files)
        calls, engine = recorded(folder, phase), LoopThread()
        gc.disable()
        runs = [engine.submit(replayed(folder, calls)).result() for _ in range(RUNS)]
        engine.close()
    bare = statistics.median(runs)
    print(
        f"{work} {phase}: start-up {start_up:.2f} s + {len(calls)} bare calls {bare:.2f} s"
        f" = {start_up + bare:.2f} s; the whole phase takes {actual:.2f} s"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
