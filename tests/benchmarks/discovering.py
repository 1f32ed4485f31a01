"""Adopts a whole AWS account, and times that beside `terraform query` for the same list.

    python -m tests.benchmarks.discovering FOLDER [RUNS]

The account is in moto, on loopback. What each tool wrote is left in FOLDER, which must be new.
"""

import asyncio
import json
import os
import statistics
import sys
import time
from collections import Counter
from pathlib import Path
from unittest import mock

from tests.benchmarks import aws_account
from tests.benchmarks.importing import PROVIDER, Tool
from tests.support import app, peers

_CHILDREN = {
    "aws_route": ("aws_route_table", {"route_table_id": "identity.id"}),
    "aws_route_table_association": ("aws_route_table", {"route_table_id": "identity.id"}),
    "aws_iam_role_policy": ("aws_iam_role", {"role_name": "identity.name"}),
    "aws_sns_topic_subscription": ("aws_sns_topic", {"topic_arn": "identity.arn"}),
    "aws_route53_record": ("aws_route53_zone", {"zone_id": "identity.zone_id"}),
    "aws_lb_listener": ("aws_lb", {"load_balancer_arn": "identity.arn"}),
    "aws_cloudwatch_log_metric_filter": (
        "aws_cloudwatch_log_group",
        {"log_group_name": "identity.name"},
    ),
    "aws_cloudwatch_event_target": (
        "aws_cloudwatch_event_rule",
        {"rule": "identity.name", "event_bus_name": None},
    ),
}


def environment(endpoint):
    secrets = {f"TF_VAR_{t}_token_value": aws_account.secret_of(t) for t in aws_account.TEAMS}
    # S3 Control puts the account before the endpoint's host. This keeps that on loopback too.
    proxies = {"HTTP_PROXY": endpoint, "HTTPS_PROXY": endpoint}
    return peers.environment(endpoint) | proxies | secrets


def query_file(types):
    """Lists each type in full, and a child type for each of its parents."""
    blocks = []
    for type in types:
        lines = ["provider = aws", "limit = 10000"]
        if type in _CHILDREN:
            parent, arguments = _CHILDREN[type]
            parents = f"list.{parent}.all.data"
            lines += [f"count = length({parents})", "config {"]
            for name, path in arguments.items():
                lines.append(
                    f"{name} = " + (f"{parents}[count.index].{path}" if path else '"default"')
                )
            lines.append("}")
        blocks.append("\n".join([f'list "{type}" "all" {{', *lines, "}\n"]))
    return "\n".join(blocks)


def only_imported(made, plan):
    """Counts, by type, the objects that the plan's JSON imports and does not change."""
    identities = [
        (each["type"], set(map(str, each["change"]["importing"]["identity"].values())))
        for each in plan["resource_changes"]
        if each["change"]["actions"] == ["no-op"] and "importing" in each["change"]
    ]
    return Counter(
        type
        for type, objects in made.items()
        for words in objects
        if any(
            type == other and set(words) <= {f.rstrip(".") for f in fields}
            for other, fields in identities
        )
    )


def _ready(command, folder, environ, types):
    folder.mkdir(parents=True)
    (folder / "provider.tf").write_text(PROVIDER)
    (folder / "all.tfquery.hcl").write_text(query_file(types))
    tool = Tool(command, folder, environ)
    assert tool.run(*peers.init_args()).returncode == 0
    return tool


def _seconds(tool, *words):
    (tool.folder / "found.tf").unlink(missing_ok=True)
    began = time.perf_counter()
    finished = tool.run(*words)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return time.perf_counter() - began


async def _adopt_in_app(folder):
    """Returns the keys that lead from a provider block to the plan of a written file."""
    steps = ("D", "Listing done"), ("a", "picked"), ("i", "accept and write"), ("ctrl+s", "Wrote")
    async with app.opened(folder) as user:
        for key, text in steps:
            await user.press(key)
            await user.sees(text)
        await user.settles()
    return [key for key, _ in steps]


def _rejected_blocks(tool):
    messages = map(json.loads, tool.run("validate", "-json").stdout.replace("\n", "").splitlines())
    errors = [d for m in messages for d in m["diagnostics"] if d["severity"] == "error"]
    return len({each.get("snippet", {}).get("context") for each in errors})


def main(folder, runs=5):
    generate = "-generate-config-out=found.tf"
    with peers.local_aws() as endpoint:
        made, environ = aws_account.create(endpoint), environment(endpoint)
        ours = _ready([Path(sys.executable).with_name("iac-tui")], folder / "ours", environ, made)
        theirs = _ready([peers.program("terraform")], folder / "terraform", environ, made)
        commands = {
            "terraform query": (theirs, "query"),
            "iac-tui query": (ours, "query"),
            "iac-tui discover TYPE...": (ours, "discover", *made),
            "terraform query -generate-config-out": (theirs, "query", generate),
            "iac-tui query -generate-config-out": (ours, "query", generate),
            "iac-tui discover -generate-config-out TYPE...": (ours, "discover", generate, *made),
        }
        # The first round fills the caches, and is not counted.
        rounds = [{n: _seconds(*c) for n, c in commands.items()} for _ in range(int(runs) + 1)][1:]
        empty = _ready(ours.command, folder / "app", environ, made)
        with (
            mock.patch.dict(os.environ, environ, clear=True),
            mock.patch.object(app, "PATIENCE", 600),
        ):
            keys = asyncio.run(_adopt_in_app(empty.folder))
        assert empty.run("plan", "-input=false", "-out=plan").returncode == 0
        clean = only_imported(made, json.loads(empty.run("show", "-json", "plan").stdout))
        rejected = _rejected_blocks(theirs)
    print("| Command | Median seconds |\n| --- | --- |")
    for name in commands:
        print(f"| `{name}` | {statistics.median(each[name] for each in rounds):.2f} |")
    total = sum(map(len, made.values()))
    print(f"\nThe app was given {len(keys)} keys: {' '.join(keys)}.")
    print(f"Of {total} objects of {len(made)} types, {clean.total()} are only imported.")
    for type, objects in made.items():
        if clean[type] < len(objects):
            print(f"  {type}: {clean[type]} of {len(objects)}")
    print(f"terraform validate rejects {rejected} of the blocks that Terraform wrote.")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), *sys.argv[2:])
