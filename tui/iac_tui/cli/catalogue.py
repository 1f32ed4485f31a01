"""The catalogue lists every command with its flags and help, and loads none of their code."""

from typing import NamedTuple

from iac_tui.cli import shared_flags as shared
from iac_tui.cli.flags import Flag


class Command(NamedTuple):
    name: str
    code: str
    """The code is `module:function`, in the package `commands`."""
    summary: str
    flags: tuple[Flag, ...] = ()
    operands: str = ""
    """The operands are spelled as in the usage line: `[OPTIONAL]`, `REQUIRED`, `MANY...`."""
    is_alias: bool = False


COMMON = (Flag("no-color", "Print no colours."), Flag("help", "Print this help."))
OPEN = Command("", "app_or_plain:open_app", "Open the app, and plan.", shared.PLANNING)
_NAMED = (
    Command("plan", "app_or_plain:plan", "Show what would change. Never applies.", shared.PLANNING),
    Command(
        "apply",
        "app_or_plain:apply",
        "Plan, ask, and apply; or apply a saved plan.",
        (shared.APPROVE, shared.FORGETTING, *shared.MODES, *shared.CHANGING),
        "[PLAN]",
    ),
    Command(
        "destroy",
        "app_or_plain:destroy",
        "Plan, ask, and destroy.",
        (shared.APPROVE, shared.FORGETTING, *shared.CHANGING),
    ),
    Command(
        "review",
        "show:review",
        "Read a saved plan, or any tool's `show -json` output, in the app.",
        (*shared.VARIABLES, shared.NO_TUI),
        "FILE",
    ),
    Command(
        "why",
        "why:why",
        "Plan, and say why a resource, an attribute or an output changes.",
        (
            *shared.ALL,
            *shared.MODES,
            *shared.SELECTING,
            shared.DEFERRAL,
            shared.REFRESH,
            *shared.WALKING,
        ),
        "ADDRESS",
    ),
    Command(
        "demo",
        "demo:demo",
        "Copy an example to a new directory, and open it.",
        (shared.NO_TUI,),
        "[DIR]",
    ),
    Command(
        "init",
        "init_validate:init",
        "Set up the backend; install modules and providers.",
        shared.INIT,
    ),
    Command(
        "get",
        "init_validate:get",
        "Install modules only.",
        (
            Flag("update", "Upgrade modules, within their version constraints."),
            shared.TESTS,
            *shared.JSON_FLAGS,
            *shared.VARIABLES,
        ),
    ),
    Command(
        "validate",
        "init_validate:validate",
        "Check the configuration, without state or credentials.",
        (
            *shared.ALL,
            *shared.JSON_FLAGS,
            shared.TESTS,
            Flag("no-tests", "Leave out the test files."),
            *shared.VARIABLES,
            *shared.WARNINGS,
        ),
    ),
    Command(
        "fmt",
        "fmt:fmt",
        "Rewrite configuration files in the canonical format; - is standard input.",
        (
            Flag("check", "Write nothing, and exit with 3 if a file is not formatted."),
            Flag("diff", "Print the changes."),
            Flag("list", "Do not list the files that change.", default=True),
            Flag("write", "Leave the files as they are.", default=True),
            Flag("recursive", "Format subdirectories too."),
        ),
        "[TARGET...]",
    ),
    Command(
        "test",
        "test:test",
        "Run the tests, and destroy what they create.",
        (
            *shared.ALL,
            Flag("filter", "Only this test file. May be repeated.", "PATH"),
            shared.TESTS,
            *shared.VARIABLES,
            Flag("verbose", "Print the plan or the state of each run."),
            Flag("junit-xml", "Also write the results to this file, as JUnit XML.", "PATH"),
            shared.PARALLELISM,
            Flag("run-parallelism", "Limit concurrent run blocks (default 10).", "N"),
            shared.DEFERRAL,
            *shared.JSON_FLAGS,
            *shared.WARNINGS,
            shared.NO_TUI,
        ),
    ),
    Command(
        "show",
        "show:show",
        "Print the state, a state file or a saved plan.",
        (
            *shared.JSON_FLAGS,
            Flag("module", "Show the module in this directory. Needs -json.", "PATH"),
            Flag("markdown", "Print a plan as Markdown, for a pull request."),
            Flag("plan", "Show this saved plan.", "PATH"),
            Flag("state", "Show the current state, which is the default."),
            Flag("config", "Show the configuration. Needs -json."),
            shared.SENSITIVE,
            *shared.WARNINGS,
            *shared.VARIABLES,
        ),
        "[FILE]",
    ),
    Command(
        "output",
        "output:output",
        "Print the root module's outputs.",
        (
            *shared.JSON_FLAGS,
            Flag("raw", "Print one string, number or bool without quotes."),
            shared.STATE,
            shared.SENSITIVE,
            *shared.WARNINGS,
            *shared.VARIABLES,
        ),
        "[NAME]",
    ),
    Command(
        "console",
        "console:console",
        "Evaluate expressions against the state, or a plan.",
        (
            Flag("plan", "Plan first, and evaluate against the planned values."),
            Flag("scope", "Evaluate inside this module instance.", "ADDRESS"),
            shared.STATE,
            *shared.VARIABLES,
            *shared.LOCKING,
            *shared.WARNINGS,
            shared.INPUT,
            shared.JSON_INTO,
            Flag("no-tui", "Read lines, even on a terminal."),
        ),
    ),
    Command(
        "refresh",
        "plan_apply:refresh",
        "Bring the state up to date with the real objects, without asking.",
        (*shared.SELECTING, *shared.WALKING, *shared.JSON_FLAGS),
    ),
    Command(
        "import",
        "plan_apply:import_",
        "Put an existing object in the state.",
        (
            Flag("config", "Read the configuration from this directory.", "PATH"),
            *shared.WALKING,
            *shared.JSON_FLAGS,
        ),
        "ADDRESS ID",
    ),
    Command(
        "discover",
        "discover:discover",
        "List the objects that exist and that no root manages.",
        (
            *shared.FINDING,
            Flag(
                "timeout",
                "Give up on a type whose provider is silent this long (default 30s).",
                "DURATION",
            ),
        ),
        "[TYPE...]",
    ),
    Command(
        "query",
        "discover:query",
        "Run the list blocks of .tfquery.hcl files.",
        (*shared.FINDING, shared.JSON),
    ),
    Command(
        "refactor rename",
        "refactor:rename",
        "Rename a block, variable or local value, with all its references.",
        shared.REFACTORING,
        "FROM TO",
    ),
    Command(
        "refactor moved",
        "refactor:moved",
        "Write moved blocks for the renames that you have made.",
        shared.REFACTORING,
    ),
    Command(
        "refactor move",
        "refactor:move",
        "Move a resource or module call, with its state, to another root.",
        shared.REFACTORING,
        "ADDRESS ROOT",
    ),
    Command(
        "refactor keep-drift",
        "refactor:keep_drift",
        "Write drift into the configuration.",
        (
            Flag("ignore-changes", "Write ignore_changes, even if there is a literal."),
            *shared.REFACTORING,
        ),
        "ADDRESS",
    ),
    Command(
        "refactor undo",
        "refactor:undo",
        "Undo the last refactoring made from here.",
        shared.REFACTORING,
    ),
    Command(
        "taint",
        "state_edits:taint",
        "Mark an object as tainted, so that the next apply replaces it.",
        shared.TAINTING,
        "ADDRESS",
    ),
    Command(
        "untaint",
        "state_edits:untaint",
        "Remove the tainted mark from an object.",
        shared.TAINTING,
        "ADDRESS",
    ),
    Command(
        "state list",
        "state_reading:list_",
        "Print the addresses in the state.",
        (*shared.LISTING, *shared.JSON_FLAGS),
        "[ADDRESS...]",
    ),
    Command(
        "state identities",
        "state_reading:identities",
        "Print the objects' identities. Needs -json.",
        (*shared.LISTING, shared.JSON),
        "[ADDRESS...]",
    ),
    Command(
        "state show",
        "show:show_object",
        "Print one object.",
        (shared.STATE, shared.SENSITIVE, *shared.VARIABLES, *shared.JSON_FLAGS),
        "ADDRESS",
    ),
    Command(
        "state mv",
        "state_edits:move",
        "Give objects another address.",
        (
            shared.DRY_RUN,
            *shared.EDITING,
            Flag("backup-out", "Keep the previous -state-out here.", "PATH"),
        ),
        "SOURCE DESTINATION",
    ),
    Command(
        "state rm",
        "state_edits:remove",
        "Forget objects without destroying them.",
        (shared.DRY_RUN, *shared.EDITING),
        "ADDRESS...",
    ),
    Command(
        "state pull",
        "state_reading:pull",
        "Print the whole state, secrets included.",
        shared.VARIABLES,
    ),
    Command(
        "state push",
        "state_edits:push",
        "Replace the state with a file, or with standard input for -.",
        (
            Flag("force", "Even if it is older, or of another lineage."),
            *shared.VARIABLES,
            *shared.LOCKING,
            *shared.JSON_FLAGS,
        ),
        "FILE",
    ),
    Command(
        "state replace-provider",
        "state_edits:replace_provider",
        "Replace a provider in the state.",
        (shared.APPROVE, *shared.EDITING),
        "FROM TO",
    ),
    Command(
        "workspace list",
        "workspace:list_",
        "Print the workspaces.",
        (*shared.VARIABLES, *shared.JSON_FLAGS),
    ),
    Command("workspace show", "workspace:show", "Print the current workspace."),
    Command(
        "workspace select",
        "workspace:select",
        "Switch to a workspace.",
        (Flag("or-create", "Create it if need be."), *shared.VARIABLES, *shared.JSON_FLAGS),
        "NAME",
    ),
    Command(
        "workspace new",
        "workspace:new",
        "Create a workspace and switch to it.",
        (
            Flag("state", "Start it from this state file.", "PATH"),
            *shared.VARIABLES,
            *shared.LOCKING,
            *shared.JSON_FLAGS,
        ),
        "NAME",
    ),
    Command(
        "workspace delete",
        "workspace:delete",
        "Delete a workspace.",
        (
            Flag("force", "Even if it still has objects."),
            *shared.VARIABLES,
            *shared.LOCKING,
            *shared.JSON_FLAGS,
        ),
        "NAME",
    ),
    Command(
        "force-unlock",
        "state_edits:force_unlock",
        "Release a lock that a crashed run left behind.",
        (Flag("force", "Do not ask."), *shared.VARIABLES, *shared.JSON_FLAGS),
        "LOCK_ID",
    ),
    Command(
        "roots",
        "roots:roots",
        "List the roots below this directory, in groups that can run together.",
        (shared.JSON, *shared.ROOTS, *shared.VARIABLES),
    ),
    Command("graph", "graph:graph", "Print the dependency graph for Graphviz.", shared.GRAPHING),
    Command(
        "providers",
        "providers:providers",
        "Print the providers that are needed.",
        (shared.TESTS, *shared.VARIABLES),
    ),
    Command(
        "providers schema",
        "providers:schemas",
        "Print the providers' schemas. Needs -json.",
        (shared.JSON, *shared.VARIABLES),
    ),
    Command(
        "providers lock",
        "providers:lock",
        "Record the providers' checksums for other platforms in the lock file.",
        (
            shared.PLATFORM,
            Flag("fs-mirror", "Take the packages from this directory, not the registry.", "PATH"),
            Flag("net-mirror", "Take the packages from this network mirror.", "URL"),
            Flag("oci-mirror", "Take the packages from this OCI mirror.", "TEMPLATE"),
            *shared.VARIABLES,
            *shared.JSON_FLAGS,
        ),
        "[PROVIDER...]",
    ),
    Command(
        "providers mirror",
        "providers:mirror",
        "Download the providers into a directory that can serve as a mirror.",
        (
            shared.PLATFORM,
            Flag("lock-file", "Take the newest versions, not the locked ones.", default=True),
            *shared.VARIABLES,
            *shared.JSON_FLAGS,
        ),
        "DIRECTORY",
    ),
    Command(
        "modules",
        "modules:modules",
        "List the module calls and their versions.",
        (shared.JSON, *shared.VARIABLES),
    ),
    Command(
        "metadata functions",
        "metadata:functions",
        "Print the functions' signatures. Needs -json.",
        (shared.JSON,),
    ),
    Command(
        "login",
        "login:login",
        "Get and store an API token for a host.",
        (shared.INPUT, shared.JSON_INTO),
        "HOST",
    ),
    Command(
        "logout",
        "login:logout",
        "Remove the stored API token for a host.",
        shared.JSON_FLAGS,
        "HOST",
    ),
    Command(
        "completion",
        "completion:completion",
        "Print the line that turns on completion in bash, zsh or fish.",
        (
            Flag("install", "Add it to the shell's start-up file."),
            Flag("uninstall", "Remove it from that file."),
        ),
        "[SHELL]",
    ),
    Command("version", "version:version", "Print the version.", (shared.JSON,)),
)
_ALIASES = {
    "state list": "state ls",
    "state mv": "state move",
    "state rm": "state remove",
    **{f"workspace {verb}": f"env {verb}" for verb in ("list", "select", "new", "delete")},
}
COMMANDS = (
    *_NAMED,
    *(c._replace(name=_ALIASES[c.name], is_alias=True) for c in _NAMED if c.name in _ALIASES),
)
BY_NAME = {command.name: command for command in COMMANDS}
UNSUPPORTED = ("stacks",)
