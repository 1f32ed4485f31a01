"""Drives one provider directly, in plain Python data, the way that the engine would."""

import asyncio
import contextlib
import functools
import os

from iac_core.lifecycle.proposed_state import proposed_new
from iac_core.providers.plugin.client import PluginProvider
from iac_core.providers.plugin.process import PluginProcess
from iac_core.providers.protocol import RemoteObject
from iac_core.schema.objects import empty_value
from iac_core.values.convert import convert
from iac_core.values.json_codec import from_plain, to_plain
from iac_core.values.model import ObjectValue, null
from tests.support.scripted import SOURCE


def filled(block, **given):
    """A configuration with those arguments."""
    types = block.type.attributes
    values = {name: convert(from_plain(data), types[name]) for name, data in given.items()}
    return ObjectValue(empty_value(block).items | values)


def plain(reply):
    assert not reply.diagnostics
    return to_plain(reply.object.value)


def said(reply):
    return " ".join(f"{message.summary}: {message.detail}" for message in reply.diagnostics)


@contextlib.asynccontextmanager
async def running(executable, folder, *, checksum=None, environ=None):
    process = PluginProcess.start(executable, folder, environ or os.environ)
    provider = PluginProvider(SOURCE, process, checksum)
    try:
        await provider.schema()
        yield provider
    finally:
        await provider.close()


async def planned(provider, type, prior=None, **given):
    block = (await provider.schema()).resources[type].block
    prior, config = prior or RemoteObject(null(block.type)), filled(block, **given)
    proposed = proposed_new(block, prior.value, config)
    return await provider.plan(type, prior, proposed, config, None)


async def applied(provider, type, prior=None, **given):
    block = (await provider.schema()).resources[type].block
    plan = await planned(provider, type, prior, **given)
    assert not plan.diagnostics
    before = prior.value if prior else null(block.type)
    return await provider.apply(type, before, plan.object, filled(block, **given), None)


async def deleted(provider, type, prior):
    nothing = null((await provider.schema()).resources[type].block.type)
    return await provider.apply(type, prior.value, RemoteObject(nothing), nothing, None)


def in_loop(test):
    """Makes a coroutine a test."""
    return functools.wraps(test)(lambda *args, **kwargs: asyncio.run(test(*args, **kwargs)))
