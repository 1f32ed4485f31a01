"""These flags, and groups of flags, are named by the commands of the catalogue."""

from iac_tui.cli.flags import Flag

JSON = Flag("json", "Print JSON for programs.")
JSON_INTO = Flag("json-into", "Write the JSON to this file, and print as usual.", "PATH")
JSON_FLAGS = (JSON, JSON_INTO)
INPUT = Flag("input", "Ask for nothing; fail where an answer is needed.", default=True)
STATE = Flag("state", "Read this state file, with the local backend.", "PATH")
SENSITIVE = Flag("show-sensitive", "Show sensitive values.")
APPROVE = Flag("auto-approve", "Skip the approval prompt.")
FORGETTING = Flag("suppress-forget-errors", "Exit with 0 even if a destroy forgets objects.")
VARIABLES = (
    Flag("var", "Set a variable. May be repeated.", "NAME=VALUE"),
    Flag("var-file", "Read variables from a file. May be repeated.", "PATH"),
)
LOCKING = (
    Flag("ignore-remote-version", "For remote backends only; accepted for scripts' sake."),
    Flag("lock", "Do not lock the state. Unsafe if others use it.", default=True),
    Flag("lock-timeout", "Wait this long for the lock, such as 30s.", "DURATION"),
)
_WRITING = (
    *VARIABLES,
    *LOCKING,
    STATE,
    Flag("state-out", "Write the state here, with the local backend.", "PATH"),
    Flag("backup", "Keep the previous state here; - keeps none.", "PATH"),
)
WARNINGS = (
    Flag("compact-warnings", "Print only the summaries of warnings."),
    Flag("consolidate-warnings", "Repeat a warning for each object that has it.", default=True),
    Flag("consolidate-errors", "Repeat an error for each object that has it.", default=True),
    Flag(
        "deprecation",
        "Which modules' deprecations to report: module:all, module:local or module:none.",
        "LEVEL",
    ),
    Flag("concise", "Print no progress lines."),
)
PARALLELISM = Flag(
    "parallelism", "Cap all operations. Without it: 10 changes, up to 40 reads.", "N"
)
WALKING = (
    *_WRITING,
    *WARNINGS,
    INPUT,
    PARALLELISM,
)
REFRESH = Flag("refresh", "Plan from the state without refreshing it.", default=True)
NO_TUI = Flag("no-tui", "Print plain output, even on a terminal.")
SELECTING = (
    Flag("target", "Only this resource or module, and what it needs.", "ADDRESS"),
    Flag("exclude", "All but this resource or module, and what needs it.", "ADDRESS"),
    Flag("target-file", "Read targets from a file, one to a line.", "PATH"),
    Flag("exclude-file", "Read exclusions from a file, one to a line.", "PATH"),
)
DEFERRAL = Flag("allow-deferral", "Work in rounds where a block waits for an unknown value.")
ROOTS = (
    Flag("root", "Only the roots whose names match. May be repeated.", "GLOB"),
    Flag(
        "changed",
        "Only the roots affected since this git revision, and those that read their state.",
        "GIT_REF",
    ),
)
ALL = (
    Flag("all", "Work on all the roots below this directory, in their order."),
    *ROOTS,
    Flag("roots-at-once", "With -all, limit concurrent roots (default 8).", "N"),
)
CHANGING = (
    *ALL,
    DEFERRAL,
    *SELECTING,
    REFRESH,
    *WALKING,
    *JSON_FLAGS,
    SENSITIVE,
    NO_TUI,
)
MODES = (
    Flag("destroy", "Plan to destroy everything."),
    Flag("refresh-only", "Only bring the state up to date with the real objects."),
    Flag("replace", "Replace this instance, even if it has not changed.", "ADDRESS"),
    Flag("invoke", "Only invoke this action, and change no resource.", "ADDRESS"),
)
PLANNING = (
    *MODES,
    *CHANGING,
    Flag("out", "Save the plan, for `apply` or `review`.", "PATH"),
    Flag("detailed-exitcode", "Exit with 0 for no changes, 1 for an error, 2 for changes."),
    Flag("generate-config-out", "Write configuration for imports to this new file.", "PATH"),
)
TESTS = Flag("test-directory", "The directory of test files (default `tests`).", "PATH")
INIT = (
    *ALL,
    Flag("from-module", "First copy this module into the empty directory.", "SOURCE"),
    TESTS,
    Flag("plugin-dir", "Install providers only from this directory. May be repeated.", "PATH"),
    Flag("upgrade", "Upgrade modules and providers, within their version constraints."),
    Flag("lockfile", "With `readonly`, fail rather than change the lock file.", "MODE"),
    Flag("get", "Install no modules.", default=True),
    Flag("backend", "Leave the backend as it is.", default=True),
    Flag("cloud", "The same as -backend=false.", default=True),
    Flag("backend-config", "A NAME=VALUE for the backend, or a file of them.", "SETTING"),
    Flag("migrate-state", "Copy the state to the changed backend."),
    Flag("force-copy", "Migrate without asking."),
    Flag("reconfigure", "Use the changed backend without copying the state."),
    *VARIABLES,
    *LOCKING,
    *WARNINGS,
    INPUT,
    *JSON_FLAGS,
)
GRAPHING = (
    Flag("plan", "Draw what this saved plan changes, and what that needs.", "PATH"),
    Flag("type", "plan, plan-refresh-only, plan-destroy, or apply for a saved plan.", "TYPE"),
    Flag("draw-cycles", "Accepted for scripts' sake: a cycle is always spelled out, as an error."),
    Flag("verbose", "Draw even the arrows that follow from others."),
    Flag("module-depth", "As in OpenTofu, it has no effect.", "N"),
    *VARIABLES,
)
EDITING = (*_WRITING, *JSON_FLAGS)
PLATFORM = Flag("platform", "A platform such as darwin_arm64. May be repeated.", "OS_ARCH")
LISTING = (Flag("id", "Only objects with this id.", "ID"), STATE, *VARIABLES)
FINDING = (
    Flag("generate-config-out", "Write imports and configuration to this new file.", "PATH"),
    Flag("parallelism", "Limit concurrent provider calls (default 10).", "N"),
    *VARIABLES,
)
DRY_RUN = Flag("dry-run", "Print what would be done, and change nothing.")
REFACTORING = (
    APPROVE,
    DRY_RUN,
    Flag("root", "Check the edits only in the other roots that match. May be repeated.", "GLOB"),
    *VARIABLES,
    *LOCKING,
    INPUT,
    PARALLELISM,
)
TAINTING = (Flag("allow-missing", "Succeed even if there is no such object."), *EDITING)
