"""Plays a case with a tool."""

import contextlib
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import parse

from tests.parity.facts import junit_facts, load_json, plan_facts, state_facts
from tests.support import peers

CASES = Path(__file__).with_name("cases")
ANSWERS = Path(__file__).with_name("answers")


def answer_file(case_file):
    return ANSWERS / case_file.parent.name / f"{case_file.stem}.json"


def expressions(step: dict[str, Any]) -> dict[str, str]:
    """The step's `values` and `errors`, by the name of the output that holds each."""
    return {f"v{i}": e for i, e in enumerate(step.get("values", []))} | {
        f"e{i}": f"can({e})" for i, e in enumerate(step.get("errors", []))
    }


def lay_files(step: dict[str, Any], folder: Path) -> bool:
    files = dict(step.get("files", {}))
    if outputs := expressions(step):
        files["expressions.tf"] = "".join(
            f'output "{name}" {{\n  value = {source}\n}}\n' for name, source in outputs.items()
        )
    for name in step.get("remove", []):
        (folder / name).unlink()
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return bool(files or step.get("remove"))


class StepFailed(Exception):
    """Its argument says when: `early` (init or plan), `apply` or `run`."""


def play_step(step, tool, folder, env, needs_init):
    facts: dict[str, Any] = {"fails": False}
    said: list[str] = []

    def call(stage: str, *args: str, shown: bool = True) -> str:
        done = tool(folder, *args, stdin=step.get("stdin", ""), environ=env | step.get("env", {}))
        if shown or done.code:
            said.append(done.text)
        if stage == "run":
            facts["exit"] = done.code
        if done.code:
            raise StepFailed(stage)
        return done.out

    args = step.get("args", [])
    try:
        if step.get("init", needs_init):
            call("run" if step["do"] == "run" else "early", *peers.init_args())
        if step["do"] == "run":
            out = call("run", *args)
            if "stdout" in step:
                facts["stdout"] = load_json(out) if step["stdout"] == "json" else out.strip()
                if isinstance(facts["stdout"], dict):
                    facts["stdout"].pop("terraform_version", None)
        else:
            call("early", "plan", "-input=false", "-no-color", "-out=saved.plan", *args)
            shown = call("early", "show", "-json", "saved.plan", shown=False)
            facts["plan"] = plan_facts(load_json(shown))
            if step["do"] == "apply":
                call("apply", "apply", "-input=false", "-no-color", "saved.plan")
    except StepFailed as failure:
        facts["fails"] = failure.args[0]
    text = " ".join("\n".join(said).split())
    facts["state"] = state_facts(folder / step.get("state", "terraform.tfstate"))
    facts["files"] = {
        name: (folder / name).read_text() if (folder / name).exists() else None
        for name in step.get("read", [])
    }
    if "junit" in step:
        facts["junit"] = junit_facts(parse(folder / step["junit"]).getroot())
    facts["unmentioned"] = [word for word in step.get("mentions", []) if word not in text]
    facts["leaked"] = [word for word in step.get("hides", []) if word in text]
    facts["said"] = text[-600:]
    return facts


def play(case, tool, folder):
    """The facts after each step."""
    with peers.local_aws() if case.get("aws") else contextlib.nullcontext() as endpoint:
        env = peers.environment(*filter(None, [endpoint]))
        return [
            play_step(step, tool, folder, env, lay_files(step, folder)) for step in case["step"]
        ]
