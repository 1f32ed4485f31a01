"""Every command is listed once, here. The bindings, footer, palette and help are made from it."""

from msgspec import Struct
from textual.binding import Binding, BindingType


class Command(Struct, frozen=True):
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
SECTIONS: dict[str, tuple[Command, ...]] = {
    "Deciding": (
        Command("approve", "a", "Approve", "Confirm the plan, then apply it", 9),
        Command("reject", "x", "Reject", "Drop the plan and change nothing", 8),
        Command("hold", "space", "Hold back", "Leave this change or root out, or put it back", 7),
        Command("replace", "r", "Replace", "Mark this for replacement, or unmark it"),
        Command("replace_other", "R", "Replace another", "Choose any resource to replace"),
        Command("import", "i", "Import", "Adopt an existing object, and generate its code", 4),
        Command("discover", "D", "Discover", "Find what no root manages, and import many"),
        Command("initialise", "I", "Initialise", "Install providers and modules, then plan", 9),
        Command("answer", "A", "Give values", "Type in the variables that have no value", 9),
        Command("unlock", "U", "Unlock", "Release a lock that a dead run left behind", 9),
        Command("mode", "m", "Mode", "Switch between normal, refresh-only and destroy", 1),
    ),
    "Refactoring": (
        Command("rename_any", "n", "Rename", "Rename this or another thing, with its references"),
        Command("rename", "M", "Move", "Keep renamed objects, by writing moved blocks", 8),
        Command("move_to_root", "O", "Move to a root", "Take a block and its objects elsewhere"),
        Command("keep_drift", "K", "Keep drift", "Write this outside change into the code", 7),
        Command("undo", "Z", "Undo", "Take back the last refactoring"),
    ),
    "Reading": (
        Command("why", "w", "Why", "Trace this change or attribute to its cause", 6),
        Command("console_here", "colon", "Console here", "Evaluate planned values in this module"),
        Command("reveal", "v", "Reveal", "Show this one secret until the cursor moves", 6),
        Command("search", "slash", "Search", "List only what matches some text", 5),
        Command("filter", "f", "Filter", "List only one kind of change", 2),
        Command("group", "b", "Group", "Group by module, by action or by root cause", 1),
        Command("unfold", "u", "Unfold all", "Open every fold, or close them again", 1),
        Command("side_by_side", "s", "Side by side", "Show before beside after, or inline"),
        Command("decode", "d", "Decode", "Decode base64 and gzip values, or stop"),
        Command("values", "full_stop", "Values", "Graph variables, locals and outputs too", 3),
        Command("follow", "F", "Follow", "Keep what is running in view", 5),
        Command("zoom", "z", "Zoom", "Give this pane the whole tab, or take it back", 1),
        Command("copy_address", "c", "Copy address", "Copy the address under the cursor"),
        Command("copy_diff", "C", "Copy diff", "Copy this diff, with secrets masked"),
        Command("export", "E", "Export", "Write the review to a Markdown file"),
        Command("edit", "e", "Edit", "Open $EDITOR at this line", 4),
        Command("plan", "p", "Plan again", "Refresh and plan again", 5),
    ),
    "State": (
        Command("move", "M", "Move", "Give this another address in the state", 7),
        Command("forget", "D", "Forget", "Take this out of the state, destroying nothing", 7),
        Command("taint", "t", "Taint", "Have the next apply replace this, or no longer", 7),
    ),
    "Console": (
        Command("complete", "tab", "Complete", "Finish the name before the cursor", 8),
        Command("earlier", "up", "Earlier", "Bring back the line before", 7),
        Command("later", "down", "Later", "Bring back the line after"),
        Command("leave_prompt", "escape", "Leave the prompt", "Scroll, or use the other keys", 9),
    ),
    MOVING: (
        Command("down", "j,down", "Down", "Move down"),
        Command("up", "k,up", "Up", "Move up"),
        Command("close", "h,left", "Fold", "Fold, or go back out"),
        Command("open", "l,right", "Unfold", "Unfold, or go in"),
        Command("choose", "enter", "Toggle", "Fold or unfold"),
        Command("top", "g,home", "Top", "Go to the first line"),
        Command("bottom", "G,end", "Bottom", "Go to the last line"),
        Command("next_page", "pagedown,ctrl+d", "Page down", "Move down a page"),
        Command("previous_page", "pageup,ctrl+u", "Page up", "Move up a page"),
        Command("next_pane", "tab", "Next pane", "Go to the next pane", 0, "app.focus_next"),
        Command("back", "escape", "Back", "Clear the search and filter, or leave a pane"),
    ),
    "Everywhere": (
        Command("roots_tab", "0", "Roots", "Show the Roots tab", 0, "show('roots_tab')"),
        Command("plan_tab", "1", "Plan", "Show the Plan tab", 0, "show('plan_tab')"),
        Command("graph_tab", "2", "Graph", "Show the Graph tab", 0, "show('graph_tab')"),
        Command("state_tab", "3", "State", "Show the State tab", 0, "show('state_tab')"),
        Command("console_tab", "4", "Console", "Show the Console tab", 0, "show('console_tab')"),
        Command("history_tab", "5", "History", "Show the History tab", 0, "show('history_tab')"),
        Command("root", "o", "Root", "Select the root that the tabs work on", 3),
        Command("workspace", "W", "Workspace", "Switch to another workspace"),
        Command("variable_files", "V", "Variable files", "Choose the -var-file files"),
        Command("palette", "ctrl+p", "Commands", "Find a command"),
        Command("theme", "T", "Theme", "Try another theme"),
        Command("stop", "q,ctrl+c", "Stop", "Stop the apply, after asking", 9),
        Command("leave", "q,ctrl+c", "Quit", "Leave the app", 6),
        Command("help", "question_mark", "Help", "List the keys", 10),
    ),
}
COMMANDS = {command.name: command for section in SECTIONS.values() for command in section}


def bindings(*names: str) -> list[BindingType]:
    commands = [COMMANDS[name] for name in names]
    return [Binding(c.keys, c.action or c.name, c.title, id=c.name) for c in commands]
