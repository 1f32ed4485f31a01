"""The `login` and `logout` commands store and remove the API token of a host."""

import webbrowser
from functools import partial
from threading import Thread

from iac_core.diagnostics import error
from iac_tui.cli.command_run import CommandRun, with_engine
from iac_tui.present.text.lines import Role, safe


@with_engine
def login(run: CommandRun) -> int:
    run.use_json_stream_if_asked()
    if not run.invocation.may_ask:
        detail = "It asks before it opens a browser. In a pipeline, set a TF_TOKEN_ variable."
        raise error("Login is an interactive command", detail)
    credentials = run.root.credentials
    method = run.fetch(credentials.login_method(run.arguments.operands[0]))
    host = method.host
    run.printer.say(
        f"A token for {host} will be requested in your browser, and stored in {method.stored_in}."
    )
    if not run.streams.confirm("Log in?"):
        raise error("Login cancelled", "No token was stored.")
    if method.tokens_page:
        _open_page(run, method.tokens_page)
        token = (run.streams.ask(f"Token for {host}: ", secret=True) or "").strip()
        if not token:
            raise error("Login cancelled", "No token was given.")
        run.wait(credentials.log_in_with_token(host, token))
    else:
        run.wait(credentials.log_in(host, partial(_open_page, run)))
    run.printer.say(f"Success! The token for {host} is in {method.stored_in}.", Role.SUCCESS)
    return 0


def _open_page(run: CommandRun, url: str) -> None:
    run.streams.write(f"If no browser opens, visit this page:\n    {safe(url)}\n")
    # Some browsers return only when they are closed.
    Thread(target=webbrowser.open, args=(url,), daemon=True).start()


@with_engine
def logout(run: CommandRun) -> int:
    run.use_json_stream_if_asked()
    host = run.arguments.operands[0]
    if place := run.fetch(run.root.credentials.log_out(host)):
        run.printer.say(f"Success! The token for {host} is no longer in {place}.", Role.SUCCESS)
    else:
        run.printer.say(f"No credentials for {host} are stored.")
    return 0
