"""Every command is listed once, here. The bindings, footer, palette and help are made from it."""

from msgspec import Struct
from textual.binding import Binding, BindingType


class KeyCommand(Struct, frozen=True):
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
SECTIONS: dict[str, tuple[KeyCommand, ...]] = {
    "Deciding": (
        KeyCommand("approve", "a", "Approve", "Confirm the plan, then apply it", 9),
        KeyCommand("reject", "x", "Reject", "Drop the plan and change nothing", 8),
        KeyCommand(
            "hold", "space", "Hold back", "Leave this change or root out, or put it back", 7
        ),
        KeyCommand("replace", "r", "Replace", "Mark this for replacement, or unmark it"),
        KeyCommand("replace_other", "R", "Replace another", "Choose any resource to replace"),
        KeyCommand("import", "i", "Import", "Adopt an existing object, and generate its code", 4),
        KeyCommand("discover", "D", "Discover", "Find what no root manages, and import many"),
        KeyCommand("initialise", "I", "Initialise", "Install providers and modules, then plan", 9),
        KeyCommand("answer", "A", "Give values", "Type in the variables that have no value", 9),
        KeyCommand("unlock", "U", "Unlock", "Release a lock that a dead run left behind", 9),
        KeyCommand("mode", "m", "Mode", "Switch between normal, refresh-only and destroy", 1),
    ),
    "Refactoring": (
        KeyCommand(
            "rename_any", "n", "Rename", "Rename this or another thing, with its references"
        ),
        KeyCommand("rename", "M", "Move", "Keep renamed objects, by writing moved blocks", 8),
        KeyCommand("move_to_root", "O", "Move to a root", "Take a block and its objects elsewhere"),
        KeyCommand("keep_drift", "K", "Keep drift", "Write this outside change into the code", 7),
        KeyCommand("undo", "Z", "Undo", "Take back the last refactoring"),
    ),
    "Reading": (
        KeyCommand("why", "w", "Why", "Trace this change or attribute to its cause", 6),
        KeyCommand(
            "console_here", "colon", "Console here", "Evaluate planned values in this module"
        ),
        KeyCommand("reveal", "v", "Reveal", "Show this one secret until the cursor moves", 6),
        KeyCommand("search", "slash", "Search", "List only what matches some text", 5),
        KeyCommand("filter", "f", "Filter", "List only one kind of change", 2),
        KeyCommand("group", "b", "Group", "Group by module, by action or by root cause", 1),
        KeyCommand("unfold", "u", "Unfold all", "Open every fold, or close them again", 1),
        KeyCommand("side_by_side", "s", "Side by side", "Show before beside after, or inline"),
        KeyCommand("decode", "d", "Decode", "Decode base64 and gzip values, or stop"),
        KeyCommand("values", "full_stop", "Values", "Graph variables, locals and outputs too", 3),
        KeyCommand("follow", "F", "Follow", "Keep what is running in view", 5),
        KeyCommand("zoom", "z", "Zoom", "Give this pane the whole tab, or take it back", 1),
        KeyCommand("copy_address", "c", "Copy address", "Copy the address under the cursor"),
        KeyCommand("copy_diff", "C", "Copy diff", "Copy this diff, with secrets masked"),
        KeyCommand("export", "E", "Export", "Write the review to a Markdown file"),
        KeyCommand("edit", "e", "Edit", "Open $EDITOR at this line", 4),
        KeyCommand("plan", "p", "Plan again", "Refresh and plan again", 5),
    ),
    "State": (
        KeyCommand("move", "M", "Move", "Give this another address in the state", 7),
        KeyCommand("forget", "D", "Forget", "Take this out of the state, destroying nothing", 7),
        KeyCommand("taint", "t", "Taint", "Have the next apply replace this, or no longer", 7),
    ),
    "Console": (
        KeyCommand("complete", "tab", "Complete", "Finish the name before the cursor", 8),
        KeyCommand("earlier", "up", "Earlier", "Bring back the line before", 7),
        KeyCommand("later", "down", "Later", "Bring back the line after"),
        KeyCommand(
            "leave_prompt", "escape", "Leave the prompt", "Scroll, or use the other keys", 9
        ),
    ),
    MOVING: (
        KeyCommand("down", "j,down", "Down", "Move down"),
        KeyCommand("up", "k,up", "Up", "Move up"),
        KeyCommand("close", "h,left", "Fold", "Fold, or go back out"),
        KeyCommand("open", "l,right", "Unfold", "Unfold, or go in"),
        KeyCommand("choose", "enter", "Toggle", "Fold or unfold"),
        KeyCommand("top", "g,home", "Top", "Go to the first line"),
        KeyCommand("bottom", "G,end", "Bottom", "Go to the last line"),
        KeyCommand("next_page", "pagedown,ctrl+d", "Page down", "Move down a page"),
        KeyCommand("previous_page", "pageup,ctrl+u", "Page up", "Move up a page"),
        KeyCommand("next_pane", "tab", "Next pane", "Go to the next pane", 0, "app.focus_next"),
        KeyCommand("back", "escape", "Back", "Clear the search and filter, or leave a pane"),
    ),
    "Everywhere": (
        KeyCommand("roots_tab", "0", "Roots", "Show the Roots tab", 0, "show('roots_tab')"),
        KeyCommand("plan_tab", "1", "Plan", "Show the Plan tab", 0, "show('plan_tab')"),
        KeyCommand("graph_tab", "2", "Graph", "Show the Graph tab", 0, "show('graph_tab')"),
        KeyCommand("state_tab", "3", "State", "Show the State tab", 0, "show('state_tab')"),
        KeyCommand("console_tab", "4", "Console", "Show the Console tab", 0, "show('console_tab')"),
        KeyCommand("history_tab", "5", "History", "Show the History tab", 0, "show('history_tab')"),
        KeyCommand("root", "o", "Root", "Select the root that the tabs work on", 3),
        KeyCommand("workspace", "W", "Workspace", "Switch to another workspace"),
        KeyCommand("variable_files", "V", "Variable files", "Choose the -var-file files"),
        KeyCommand("palette", "ctrl+p", "Commands", "Find a command"),
        KeyCommand("theme", "T", "Theme", "Try another theme"),
        KeyCommand("stop", "q,ctrl+c", "Stop", "Stop the apply, after asking", 9),
        KeyCommand("leave", "q,ctrl+c", "Quit", "Leave the app", 6),
        KeyCommand("help", "question_mark", "Help", "List the keys", 10),
    ),
}
COMMANDS = {command.name: command for section in SECTIONS.values() for command in section}


def bindings(*names: str) -> list[BindingType]:
    commands = [COMMANDS[name] for name in names]
    return [Binding(c.keys, c.action or c.name, c.title, id=c.name) for c in commands]
