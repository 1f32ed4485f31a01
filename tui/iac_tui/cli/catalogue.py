"""The catalogue lists every command with its flags and help, and loads none of their code."""

from typing import NamedTuple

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
_JSON = Flag("json", "Print JSON for programs.")
_JSON_INTO = Flag("json-into", "Write the JSON to this file, and print as usual.", "PATH")
_JSON_FLAGS = (_JSON, _JSON_INTO)
_INPUT = Flag("input", "Ask for nothing; fail where an answer is needed.", default=True)
_STATE = Flag("state", "Read this state file, with the local backend.", "PATH")
_SENSITIVE = Flag("show-sensitive", "Show sensitive values.")
_APPROVE = Flag("auto-approve", "Go ahead without asking.")
_FORGETTING = Flag("suppress-forget-errors", "Exit with 0 even if a destroy forgets objects.")
_VARIABLES = (
    Flag("var", "Set a variable. May be repeated.", "NAME=VALUE"),
    Flag("var-file", "Read variables from a file. May be repeated.", "PATH"),
)
_LOCKING = (
    Flag("ignore-remote-version", "For remote backends only; accepted for scripts' sake."),
    Flag("lock", "Do not lock the state. Unsafe if others use it.", default=True),
    Flag("lock-timeout", "Wait this long for the lock, such as 30s.", "DURATION"),
)
_WRITING = (
    *_VARIABLES,
    *_LOCKING,
    _STATE,
    Flag("state-out", "Write the state here, with the local backend.", "PATH"),
    Flag("backup", "Keep the previous state here; - keeps none.", "PATH"),
)
_WARNINGS = (
    Flag("compact-warnings", "Print only the summaries of warnings."),
    Flag("consolidate-warnings", "Print a warning for each object that has it.", default=True),
    Flag("consolidate-errors", "Print an error for each object that has it.", default=True),
    Flag("deprecation", "Whose to warn of: module:all, module:local or module:none.", "LEVEL"),
    Flag("concise", "Print no progress lines."),
)
_PARALLELISM = Flag(
    "parallelism", "Cap all operations. Without it: 10 changes, up to 40 reads.", "N"
)
_WALKING = (
    *_WRITING,
    *_WARNINGS,
    _INPUT,
    _PARALLELISM,
)
_REFRESH = Flag("refresh", "Plan from the stored objects, without looking at them.", default=True)
_NO_TUI = Flag("no-tui", "Print plain output, even on a terminal.")
_SELECTING = (
    Flag("target", "Only this resource or module, and what it needs.", "ADDRESS"),
    Flag("exclude", "All but this resource or module, and what needs it.", "ADDRESS"),
    Flag("target-file", "Read targets from a file, one to a line.", "PATH"),
    Flag("exclude-file", "Read exclusions from a file, one to a line.", "PATH"),
)
_DEFERRAL = Flag("allow-deferral", "Work in rounds where a block waits for an unknown value.")
_ROOTS = (
    Flag("root", "Only the roots whose names match. May be repeated.", "GLOB"),
    Flag("changed", "Only the roots that edits since then reach, and their readers.", "GIT_REF"),
)
_ALL = (
    Flag("all", "Work on all the roots below this folder, in their order."),
    *_ROOTS,
    Flag("roots-at-once", "With -all, roots at once; 8 unless given.", "N"),
)
_CHANGING = (
    *_ALL,
    _DEFERRAL,
    *_SELECTING,
    _REFRESH,
    *_WALKING,
    *_JSON_FLAGS,
    _SENSITIVE,
    _NO_TUI,
)
_MODES = (
    Flag("destroy", "Plan to destroy everything."),
    Flag("refresh-only", "Only bring the state up to date with the real objects."),
    Flag("replace", "Replace this instance, even if it has not changed.", "ADDRESS"),
    Flag("invoke", "Only invoke this action, and change no resource.", "ADDRESS"),
)
_PLANNING = (
    *_MODES,
    *_CHANGING,
    Flag("out", "Save the plan, for `apply` or `review`.", "PATH"),
    Flag("detailed-exitcode", "Exit with 0 for no changes, 1 for an error, 2 for changes."),
    Flag("generate-config-out", "Write configuration for imports to this new file.", "PATH"),
)
_TESTS = Flag("test-directory", "The folder of test files; `tests` unless given.", "PATH")
_INIT = (
    *_ALL,
    Flag("from-module", "First copy this module into the empty directory.", "SOURCE"),
    _TESTS,
    Flag("plugin-dir", "Take providers only from this folder. May be repeated.", "PATH"),
    Flag("upgrade", "Take the newest modules and providers that are allowed."),
    Flag("lockfile", "With `readonly`, fail rather than change the lock file.", "MODE"),
    Flag("get", "Install no modules.", default=True),
    Flag("backend", "Leave the backend as it is.", default=True),
    Flag("cloud", "The same as -backend=false.", default=True),
    Flag("backend-config", "A NAME=VALUE for the backend, or a file of them.", "SETTING"),
    Flag("migrate-state", "Copy the state to the changed backend."),
    Flag("force-copy", "Migrate without asking."),
    Flag("reconfigure", "Use the changed backend without copying the state."),
    *_VARIABLES,
    *_LOCKING,
    *_WARNINGS,
    _INPUT,
    *_JSON_FLAGS,
)
_GRAPHING = (
    Flag("plan", "Draw what this saved plan changes, and what that needs.", "PATH"),
    Flag("type", "plan, plan-refresh-only, plan-destroy, or apply for a saved plan.", "TYPE"),
    Flag("draw-cycles", "Accepted for scripts' sake: a cycle is always spelled out, as an error."),
    Flag("verbose", "Draw even the arrows that follow from others."),
    Flag("module-depth", "As in OpenTofu, it has no effect.", "N"),
    *_VARIABLES,
)
_EDITING = (*_WRITING, *_JSON_FLAGS)
_PLATFORM = Flag("platform", "A platform such as darwin_arm64. May be repeated.", "OS_ARCH")
_LISTING = (Flag("id", "Only objects with this id.", "ID"), _STATE, *_VARIABLES)
_FINDING = (
    Flag("generate-config-out", "Write imports and configuration to this new file.", "PATH"),
    Flag("parallelism", "Calls at once; 10 unless given.", "N"),
    *_VARIABLES,
)
_DRY_RUN = Flag("dry-run", "Only say what would be done.")
_REFACTORING = (
    _APPROVE,
    _DRY_RUN,
    Flag("root", "Of the other roots, prove it only in those that match. May be repeated.", "GLOB"),
    *_VARIABLES,
    *_LOCKING,
    _INPUT,
    _PARALLELISM,
)
_TAINTING = (Flag("allow-missing", "Succeed even if there is no such object."), *_EDITING)

OPEN = Command("", "app_or_plain:open_app", "Open the app, and plan.", _PLANNING)
_NAMED = (
    Command("plan", "app_or_plain:plan", "Show what would change. Never applies.", _PLANNING),
    Command(
        "apply",
        "app_or_plain:apply",
        "Plan, ask, and apply; or apply a saved plan.",
        (_APPROVE, _FORGETTING, *_MODES, *_CHANGING),
        "[PLAN]",
    ),
    Command(
        "destroy",
        "app_or_plain:destroy",
        "Plan, ask, and destroy.",
        (_APPROVE, _FORGETTING, *_CHANGING),
    ),
    Command(
        "review",
        "show:review",
        "Read a saved plan, or any tool's `show -json` output, in the app.",
        (*_VARIABLES, _NO_TUI),
        "FILE",
    ),
    Command(
        "why",
        "why:why",
        "Plan, and say why a resource, an attribute or an output changes.",
        (*_ALL, *_MODES, *_SELECTING, _DEFERRAL, _REFRESH, *_WALKING),
        "ADDRESS",
    ),
    Command(
        "demo", "demo:demo", "Copy an example to a new folder, and open it.", (_NO_TUI,), "[FOLDER]"
    ),
    Command(
        "init", "init_validate:init", "Set up the backend; install modules and providers.", _INIT
    ),
    Command(
        "get",
        "init_validate:get",
        "Install modules only.",
        (Flag("update", "Take the newest that are allowed."), _TESTS, *_JSON_FLAGS, *_VARIABLES),
    ),
    Command(
        "validate",
        "init_validate:validate",
        "Check the configuration, without state or credentials.",
        (
            *_ALL,
            *_JSON_FLAGS,
            _TESTS,
            Flag("no-tests", "Leave out the test files."),
            *_VARIABLES,
            *_WARNINGS,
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
        "Play the test files, and destroy what they make.",
        (
            *_ALL,
            Flag("filter", "Only this test file. May be repeated.", "PATH"),
            _TESTS,
            *_VARIABLES,
            Flag("verbose", "Print the plan or the state of each run."),
            Flag("junit-xml", "Also write the results to this file, as JUnit XML.", "PATH"),
            _PARALLELISM,
            Flag("run-parallelism", "Parallel runs at once; 10 unless given.", "N"),
            _DEFERRAL,
            *_JSON_FLAGS,
            *_WARNINGS,
            _NO_TUI,
        ),
    ),
    Command(
        "show",
        "show:show",
        "Print the state, a state file or a saved plan.",
        (
            *_JSON_FLAGS,
            Flag("module", "Show the module in this directory. Needs -json.", "PATH"),
            Flag("markdown", "Print a plan as Markdown, for a pull request."),
            Flag("plan", "Show this saved plan.", "PATH"),
            Flag("state", "Show the current state, as with no operand."),
            Flag("config", "Show the configuration. Needs -json."),
            _SENSITIVE,
            *_WARNINGS,
            *_VARIABLES,
        ),
        "[FILE]",
    ),
    Command(
        "output",
        "output:output",
        "Print the root module's outputs.",
        (
            *_JSON_FLAGS,
            Flag("raw", "Print one string, number or bool bare."),
            _STATE,
            _SENSITIVE,
            *_WARNINGS,
            *_VARIABLES,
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
            _STATE,
            *_VARIABLES,
            *_LOCKING,
            *_WARNINGS,
            _INPUT,
            _JSON_INTO,
            Flag("no-tui", "Read lines, even on a terminal."),
        ),
    ),
    Command(
        "refresh",
        "plan_apply:refresh",
        "Bring the state up to date with the real objects, without asking.",
        (*_SELECTING, *_WALKING, *_JSON_FLAGS),
    ),
    Command(
        "import",
        "plan_apply:import_",
        "Put an existing object in the state.",
        (
            Flag("config", "Read the configuration from this directory.", "PATH"),
            *_WALKING,
            *_JSON_FLAGS,
        ),
        "ADDRESS ID",
    ),
    Command(
        "discover",
        "discover:discover",
        "List the objects that exist and that no root manages.",
        (
            *_FINDING,
            Flag(
                "timeout",
                "Give up on a type after this much silence; 30s unless given.",
                "DURATION",
            ),
        ),
        "[TYPE...]",
    ),
    Command(
        "query", "discover:query", "Run the list blocks of .tfquery.hcl files.", (*_FINDING, _JSON)
    ),
    Command(
        "refactor rename",
        "refactor:rename",
        "Rename a block, variable or local value, with all its references.",
        _REFACTORING,
        "FROM TO",
    ),
    Command(
        "refactor moved",
        "refactor:moved",
        "Write moved blocks for the renames that you have made.",
        _REFACTORING,
    ),
    Command(
        "refactor move",
        "refactor:move",
        "Take a resource or module call, with its objects, to another root.",
        _REFACTORING,
        "ADDRESS ROOT",
    ),
    Command(
        "refactor keep-drift",
        "refactor:keep_drift",
        "Write an outside change into the configuration.",
        (
            Flag("ignore-changes", "Write ignore_changes, even if there is a literal."),
            *_REFACTORING,
        ),
        "ADDRESS",
    ),
    Command(
        "refactor undo",
        "refactor:undo",
        "Take back the last refactoring made from here.",
        _REFACTORING,
    ),
    Command(
        "taint", "state_edits:taint", "Have the next plan replace an object.", _TAINTING, "ADDRESS"
    ),
    Command("untaint", "state_edits:untaint", "Call off such a replacement.", _TAINTING, "ADDRESS"),
    Command(
        "state list",
        "state_reading:list_",
        "Print the addresses in the state.",
        (*_LISTING, *_JSON_FLAGS),
        "[ADDRESS...]",
    ),
    Command(
        "state identities",
        "state_reading:identities",
        "Print the objects' identities. Needs -json.",
        (*_LISTING, _JSON),
        "[ADDRESS...]",
    ),
    Command(
        "state show",
        "show:show_object",
        "Print one object.",
        (_STATE, _SENSITIVE, *_VARIABLES, *_JSON_FLAGS),
        "ADDRESS",
    ),
    Command(
        "state mv",
        "state_edits:move",
        "Give objects another address.",
        (_DRY_RUN, *_EDITING, Flag("backup-out", "Keep the previous -state-out here.", "PATH")),
        "SOURCE DESTINATION",
    ),
    Command(
        "state rm",
        "state_edits:remove",
        "Forget objects without destroying them.",
        (_DRY_RUN, *_EDITING),
        "ADDRESS...",
    ),
    Command(
        "state pull", "state_reading:pull", "Print the whole state, secrets included.", _VARIABLES
    ),
    Command(
        "state push",
        "state_edits:push",
        "Replace the state with a file, or with standard input for -.",
        (
            Flag("force", "Even if it is older, or of another lineage."),
            *_VARIABLES,
            *_LOCKING,
            *_JSON_FLAGS,
        ),
        "FILE",
    ),
    Command(
        "state replace-provider",
        "state_edits:replace_provider",
        "Hand objects to another provider.",
        (_APPROVE, *_EDITING),
        "FROM TO",
    ),
    Command(
        "workspace list", "workspace:list_", "Print the workspaces.", (*_VARIABLES, *_JSON_FLAGS)
    ),
    Command("workspace show", "workspace:show", "Print the current workspace."),
    Command(
        "workspace select",
        "workspace:select",
        "Switch to a workspace.",
        (Flag("or-create", "Create it if need be."), *_VARIABLES, *_JSON_FLAGS),
        "NAME",
    ),
    Command(
        "workspace new",
        "workspace:new",
        "Create a workspace and switch to it.",
        (
            Flag("state", "Start it from this state file.", "PATH"),
            *_VARIABLES,
            *_LOCKING,
            *_JSON_FLAGS,
        ),
        "NAME",
    ),
    Command(
        "workspace delete",
        "workspace:delete",
        "Delete a workspace.",
        (Flag("force", "Even if it still has objects."), *_VARIABLES, *_LOCKING, *_JSON_FLAGS),
        "NAME",
    ),
    Command(
        "force-unlock",
        "state_edits:force_unlock",
        "Release a lock that a dead run left behind.",
        (Flag("force", "Do not ask."), *_VARIABLES, *_JSON_FLAGS),
        "LOCK_ID",
    ),
    Command(
        "roots",
        "roots:roots",
        "List the roots below this folder, in groups that can run together.",
        (_JSON, *_ROOTS, *_VARIABLES),
    ),
    Command("graph", "graph:graph", "Print the dependency graph for Graphviz.", _GRAPHING),
    Command(
        "providers",
        "providers:providers",
        "Print the providers that are needed.",
        (_TESTS, *_VARIABLES),
    ),
    Command(
        "providers schema",
        "providers:schemas",
        "Print the providers' schemas. Needs -json.",
        (_JSON, *_VARIABLES),
    ),
    Command(
        "providers lock",
        "providers:lock",
        "Record the providers' checksums for other platforms in the lock file.",
        (
            _PLATFORM,
            Flag("fs-mirror", "Take the packages from this directory, not the registry.", "PATH"),
            Flag("net-mirror", "Take the packages from this network mirror.", "URL"),
            Flag("oci-mirror", "Take the packages from this OCI mirror.", "TEMPLATE"),
            *_VARIABLES,
            *_JSON_FLAGS,
        ),
        "[PROVIDER...]",
    ),
    Command(
        "providers mirror",
        "providers:mirror",
        "Download the providers into a directory that can serve as a mirror.",
        (
            _PLATFORM,
            Flag("lock-file", "Take the newest versions, not the locked ones.", default=True),
            *_VARIABLES,
            *_JSON_FLAGS,
        ),
        "DIRECTORY",
    ),
    Command(
        "modules",
        "modules:modules",
        "List the module calls and their versions.",
        (_JSON, *_VARIABLES),
    ),
    Command(
        "metadata functions",
        "metadata:functions",
        "Print the functions' signatures. Needs -json.",
        (_JSON,),
    ),
    Command(
        "login",
        "login:login",
        "Get and store an API token for a host.",
        (_INPUT, _JSON_INTO),
        "HOST",
    ),
    Command(
        "logout", "login:logout", "Remove the stored API token for a host.", _JSON_FLAGS, "HOST"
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
    Command("version", "version:version", "Print the version.", (_JSON,)),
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
