"""Counts the AWS objects whose generated configuration gives a plan of imports only.

    python -m tests.benchmarks.importing FOLDER

The objects are in moto, on loopback. What each tool wrote is left in FOLDER, which must be new.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

from tests.benchmarks import aws_objects
from tests.support import peers

CLEAN, INVALID = "import only", "invalid"
PROVIDER = """provider "aws" {
  skip_metadata_api_check = true
  s3_use_path_style       = true
}
"""


class Tool:
    def __init__(self, command, folder, environ):
        self.command, self.folder, self.environ = command, folder, environ

    def run(self, *words):
        return subprocess.run(
            [*self.command, *words],
            cwd=self.folder,
            env=self.environ,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )

    def plan(self, *words):
        """What the plan does to each type, or else the types that it has errors about."""
        finished = self.run("plan", "-json", "-input=false", *words)
        found = {}
        for message in map(json.loads, finished.stdout.splitlines()):
            if message["type"] == "planned_change" and not finished.returncode:
                action = message["change"]["action"]
                type = message["change"]["resource"]["resource_type"]
                found[type] = CLEAN if action == "import" else action
            elif message["@level"] == "error":
                found[self.blamed(message["diagnostic"])] = INVALID
        assert found, finished.stderr
        return found

    def blamed(self, diagnostic):
        context = diagnostic.get("snippet", {}).get("context") or ""
        named = re.search(r"aws_\w+", diagnostic.get("address") or context)
        assert named, diagnostic
        with open(self.folder / "errors.txt", "a") as errors:
            print(named[0], diagnostic["summary"], diagnostic["detail"], file=errors)
        return named[0]

    def generate(self, ids):
        """An invalid block fails the whole plan, so its import is dropped for another round."""
        self.folder.mkdir(parents=True)
        (self.folder / "provider.tf").write_text(PROVIDER)
        assert self.run(*peers.init_args()).returncode == 0
        results = {}
        while left := [type for type in ids if type not in results]:
            blocks = (f'import {{\n  to = {t}.this\n  id = "{ids[t]}"\n}}\n' for t in left)
            (self.folder / "imports.tf").write_text("\n".join(blocks))
            (self.folder / "generated.tf").unlink(missing_ok=True)
            results |= self.plan("-generate-config-out=generated.tf")
        return results


def main(folder):
    tofu = [peers.program("tofu")]
    with peers.local_aws() as endpoint:
        ids, environ = aws_objects.create(endpoint), peers.environment(endpoint)
        # S3 Control puts the account before the endpoint's host. This keeps that on loopback too.
        environ |= {"HTTP_PROXY": endpoint, "HTTPS_PROXY": endpoint}
        ours = Tool([Path(sys.executable).with_name("iac-tui")], folder / "iac-tui", environ)
        columns = {"iac-tui": ours.generate(ids)}
        secret = {"TF_VAR_this_value": aws_objects.TOKEN}
        reader = Tool(tofu, ours.folder, environ | secret)
        columns["tofu, on iac-tui's files"] = reader.plan()
        formatted = reader.run("fmt", "-check", "generated.tf").returncode == 0
        columns["tofu"] = Tool(tofu, folder / "tofu", environ).generate(ids)
    rows = [[f"`{type}`", *(each.get(type, "") for each in columns.values())] for type in ids]
    totals = [f"{list(each.values()).count(CLEAN)} of {len(ids)}" for each in columns.values()]
    for row in ["Type", *columns], ["---"] * 4, *sorted(rows), [CLEAN, *totals]:
        print(f"| {' | '.join(row)} |")
    print(f"\ntofu fmt {'leaves' if formatted else 'CHANGES'} what iac-tui wrote.")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
