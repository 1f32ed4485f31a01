"""Reads widen while replies stay quick, and never fail a plan that succeeds at 10."""

import json
import os
import threading
import time

import pytest

from iac_core.api import InitRequest, Runtime, Settings
from tests.support import peers
from tests.support.bench import errors
from tests.support.servers import Handler, Server

LATENCY = 0.15
CONFIGURATION = """
provider "restapi" {
  uri = "http://127.0.0.1:%d"
}
resource "restapi_object" "thing" {
  count = 120
  path  = "/things"
  data  = jsonencode({ id = "t${count.index}" })
}
"""


class Api(Server):
    """Answers each read after a delay, or at once with 429 if `allows` says no."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(Things)
        self.lock = threading.Lock()
        self.reset(latency=lambda api: 0)

    def reset(self, allows=lambda api: True, latency=lambda api: LATENCY):
        self.allows, self.latency = allows, latency
        self.in_flight, self.refused, self.widths, self.accepted_at = 0, 0, [], []


class Things(Handler):
    def do_POST(self):
        self.body()
        self.answer(200)

    def do_GET(self):
        api = self.server
        with api.lock:
            allowed = api.allows(api)
            api.refused += not allowed
            if allowed:
                api.in_flight += 1
                api.widths.append(api.in_flight)
                api.accepted_at.append(time.monotonic())
        if allowed:
            time.sleep(api.latency(api))
            with api.lock:
                api.in_flight -= 1
        self.answer(200 if allowed else 429)

    def answer(self, status):
        self.reply(status, {}, json.dumps({"id": self.path.rpartition("/")[2]}).encode())


@pytest.fixture(scope="module")
def applied(tmp_path_factory):
    folder, api = tmp_path_factory.mktemp("limited"), Api()
    (folder / "main.tf").write_text(CONFIGURATION % api.server_port)
    environ = peers.environment() | {"HOME": str(folder), "PATH": os.environ["PATH"]}
    with api, Runtime() as runtime:
        root = runtime.open(Settings(folder, environ))
        root.init(InitRequest((str(peers.plugin_dir()),))).result()
        assert not root.apply(root.plan().result()).result().failed

        def plan(parallelism=None, **behaviour):
            api.reset(**behaviour)
            settings = Settings(folder, environ, parallelism=parallelism)
            return runtime.open(settings).plan().result()

        yield api, plan


def test_reads_widen_beyond_10_and_not_beyond_40(applied):
    api, plan = applied
    assert plan().is_empty
    assert 10 < max(api.widths) <= 40 and len(api.widths) == 120


def test_a_given_parallelism_is_a_hard_cap(applied):
    api, plan = applied
    assert plan(parallelism=12).is_empty
    assert max(api.widths) <= 12


def test_reads_narrow_when_replies_slow(applied):
    api, plan = applied
    plan(latency=lambda api: LATENCY * (1 if len(api.widths) <= 30 else 6))
    assert max(api.widths[-20:]) <= 20


def at_most_10_at_once(api):
    return api.in_flight < 10


def at_most_what_10_can_ask_in_a_second(api):
    recent = [at for at in api.accepted_at if at > time.monotonic() - 1]
    return len(recent) < 10 * (1 // LATENCY + 1)


@pytest.mark.parametrize("limit", [at_most_10_at_once, at_most_what_10_can_ask_in_a_second])
def test_a_plan_that_a_rate_limit_allows_at_10_still_succeeds(applied, limit):
    api, plan = applied
    assert errors(plan(parallelism=10, allows=limit)) == [] and not api.refused
    widened = plan(allows=limit)
    assert errors(widened) == [] and widened.is_empty
    assert api.refused or limit is not at_most_10_at_once
