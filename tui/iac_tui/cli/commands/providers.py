"""`providers`."""

from msgspec import json

from iac_core.addresses.resources import path_prefix
from iac_core.engine.errors import NoConfiguration
from iac_core.engine.job import Job, providers_needed
from iac_core.engine.testing_files import suite_of
from iac_core.schema.json_form import schema_json
from iac_tui.cli.command_run import CommandRun, with_engine
from iac_tui.cli.flags import UsageError


@with_engine
def providers(session: CommandRun) -> int:
    def work(job: Job) -> list[str]:
        if job.site.root.is_empty:
            raise NoConfiguration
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
        if tests := job.site.test_files():
            needed = suite_of(job.site, configuration, tests).requirements()
            if more := sorted(needed.keys() - configuration.requirements.keys()):
                lines += ["Providers that only tests need:", *(f"  provider[{s}]" for s in more)]
        if stored := sorted(providers_needed(None, state)):
            lines += ["Providers that the state needs:", *(f"  provider[{s}]" for s in stored)]
        return lines

    session.printer.say("\n".join(session.do(work)))
    return 0


@with_engine
def schemas(session: CommandRun) -> int:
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
