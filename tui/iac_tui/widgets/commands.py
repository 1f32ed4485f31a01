"""Every command is listed once, here. The bindings, footer, palette and help are made from it."""

from msgspec import Struct
from textual.binding import Binding, BindingType


class Hotkey(Struct, frozen=True):
    """A widget offers a command with `bindings(name)`, `action_<name>` and `check_action`."""

    name: str
    keys: str
    title: str
    help: str
    footer: int = 0
    """A footer that cannot hold every command prefers higher ranks, and never shows rank 0."""
    action: str = ""
    """This action runs in place of the one that has the command's name."""


MOVING = "Moving"
SECTIONS: dict[str, tuple[Hotkey, ...]] = {
    "Deciding": (
        Hotkey("approve", "a", "Approve", "Confirm the plan, then apply it", 9),
        Hotkey("reject", "x", "Reject", "Drop the plan and change nothing", 8),
        Hotkey("hold", "space", "Hold back", "Leave this change or root out, or put it back", 7),
        Hotkey("replace", "r", "Replace", "Mark this for replacement, or unmark it"),
        Hotkey("replace_other", "R", "Replace another", "Choose any resource to replace"),
        Hotkey("import", "i", "Import", "Adopt an existing object, and generate its code", 4),
        Hotkey("discover", "D", "Discover", "Find unmanaged objects, and import them"),
        Hotkey("initialise", "I", "Initialise", "Install providers and modules, then plan", 9),
        Hotkey("answer", "A", "Give values", "Type in the variables that have no value", 9),
        Hotkey("unlock", "U", "Unlock", "Release a lock that a crashed run left behind", 9),
        Hotkey("mode", "m", "Mode", "Switch between normal, refresh-only and destroy", 1),
    ),
    "Refactoring": (
        Hotkey("rename_any", "n", "Rename", "Rename this or another thing, with its references"),
        Hotkey("rename", "M", "Move", "Keep renamed objects, by writing moved blocks", 8),
        Hotkey("move_to_root", "O", "Move to a root", "Move a block and its state to another root"),
        Hotkey("keep_drift", "K", "Keep drift", "Write this drift into the configuration", 7),
        Hotkey("undo", "Z", "Undo", "Undo the last refactoring"),
    ),
    "Reading": (
        Hotkey("why", "w", "Why", "Trace this change or attribute to its cause", 6),
        Hotkey("console_here", "colon", "Console here", "Evaluate planned values in this module"),
        Hotkey("reveal", "v", "Reveal", "Show this one secret until the cursor moves", 6),
        Hotkey("search", "slash", "Search", "List only what matches some text", 5),
        Hotkey("filter", "f", "Filter", "List only one kind of change", 2),
        Hotkey("group", "b", "Group", "Group by module, by action or by root cause", 1),
        Hotkey("unfold", "u", "Unfold all", "Open every fold, or close them again", 1),
        Hotkey("side_by_side", "s", "Side by side", "Show before beside after, or inline"),
        Hotkey("decode", "d", "Decode", "Decode base64 and gzip values, or stop"),
        Hotkey("values", "full_stop", "Values", "Graph variables, locals and outputs too", 3),
        Hotkey("follow", "F", "Follow", "Keep what is running in view", 5),
        Hotkey("zoom", "z", "Zoom", "Maximise this pane, or restore it", 1),
        Hotkey("copy_address", "c", "Copy address", "Copy the address under the cursor"),
        Hotkey("copy_diff", "C", "Copy diff", "Copy this diff, with secrets masked"),
        Hotkey("export", "E", "Export", "Write the review to a Markdown file"),
        Hotkey("edit", "e", "Edit", "Open $EDITOR at this line", 4),
        Hotkey("plan", "p", "Plan again", "Refresh and plan again", 5),
    ),
    "State": (
        Hotkey("move", "M", "Move", "Give this another address in the state", 7),
        Hotkey("forget", "D", "Forget", "Remove this from the state without destroying it", 7),
        Hotkey(
            "taint",
            "t",
            "Taint",
            "Taint this, so that the next apply replaces it, or untaint it",
            7,
        ),
    ),
    "Console": (
        Hotkey("complete", "tab", "Complete", "Complete the name before the cursor", 8),
        Hotkey("earlier", "up", "Earlier", "Recall the previous line", 7),
        Hotkey("later", "down", "Later", "Recall the next line"),
        Hotkey("leave_prompt", "escape", "Leave the prompt", "Scroll, or use the other keys", 9),
    ),
    MOVING: (
        Hotkey("down", "j,down", "Down", "Move down"),
        Hotkey("up", "k,up", "Up", "Move up"),
        Hotkey("close", "h,left", "Fold", "Fold, or go back out"),
        Hotkey("open", "l,right", "Unfold", "Unfold, or go in"),
        Hotkey("choose", "enter", "Toggle", "Fold or unfold"),
        Hotkey("top", "g,home", "Top", "Go to the first line"),
        Hotkey("bottom", "G,end", "Bottom", "Go to the last line"),
        Hotkey("next_page", "pagedown,ctrl+d", "Page down", "Move down a page"),
        Hotkey("previous_page", "pageup,ctrl+u", "Page up", "Move up a page"),
        Hotkey("next_pane", "tab", "Next pane", "Go to the next pane", 0, "app.focus_next"),
        Hotkey("back", "escape", "Back", "Clear the search and filter, or leave a pane"),
    ),
    "Everywhere": (
        Hotkey("roots_tab", "0", "Roots", "Show the Roots tab", 0, "show('roots_tab')"),
        Hotkey("plan_tab", "1", "Plan", "Show the Plan tab", 0, "show('plan_tab')"),
        Hotkey("graph_tab", "2", "Graph", "Show the Graph tab", 0, "show('graph_tab')"),
        Hotkey("state_tab", "3", "State", "Show the State tab", 0, "show('state_tab')"),
        Hotkey("console_tab", "4", "Console", "Show the Console tab", 0, "show('console_tab')"),
        Hotkey("history_tab", "5", "History", "Show the History tab", 0, "show('history_tab')"),
        Hotkey("root", "o", "Root", "Select the root that the tabs work on", 3),
        Hotkey("workspace", "W", "Workspace", "Switch to another workspace"),
        Hotkey("variable_files", "V", "Variable files", "Choose the -var-file files"),
        Hotkey("palette", "ctrl+p", "Commands", "Find a command"),
        Hotkey("theme", "T", "Theme", "Try another theme"),
        Hotkey("stop", "q,ctrl+c", "Stop", "Stop the apply, after asking", 9),
        Hotkey("leave", "q,ctrl+c", "Quit", "Leave the app", 6),
        Hotkey("help", "question_mark", "Help", "List the keys", 10),
    ),
}
COMMANDS = {command.name: command for section in SECTIONS.values() for command in section}


def bindings(*names: str) -> list[BindingType]:
    """Only a priority binding acts before the next key is routed, which a search needs."""
    return [
        Binding(c.keys, c.action or c.name, c.title, id=c.name, priority=c.name == "search")
        for c in (COMMANDS[name] for name in names)
    ]
