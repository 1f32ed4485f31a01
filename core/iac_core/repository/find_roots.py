"""Finds which folders of a repository are roots."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from iac_core.backends.local.storage import STATE_FILE, WORKSPACE_DIR
from iac_core.config.files import is_configuration_file
from iac_core.config.module_limits import is_local
from iac_core.diagnostics import DiagnosticError, Diagnostics
from iac_core.hcl.body import BodySpec
from iac_core.hcl.eval.context import NO_NAMES
from iac_core.hcl.syntax.files import parse_file, read_source
from iac_core.repository.calls import called_locally
from iac_core.repository.folders import Folder, Folders, called_folder
from iac_core.repository.gitignore import IgnoreRules
from iac_core.repository.globs import matches
from iac_core.repository.static_scope import text_of

NEVER_ENTERED = frozenset({".git", ".terraform", WORKSPACE_DIR})
_MARKERS = (".terraform.lock.hcl", STATE_FILE, WORKSPACE_DIR)
_TEST_FILE = re.compile(r"[^.].*\.(tf|tofu)test\.(hcl|json)")

# These read a file that does not parse, so that a typo neither hides a root nor makes one.
_BACKEND = re.compile(r'(?m)(^|\{)[ \t]*(backend[ \t]+"?\w+"?|cloud)[ \t]*\{|"backend"\s*:\s*[{[]')
_PROVIDER = re.compile(r'(?m)^[ \t]*provider[ \t]+["\w]|"provider"\s*:\s*[{[]')
_LOCAL_SOURCE = re.compile(r'\bsource"?\s*[=:]\s*"(\.\.?/[^"\n\0]*)"')


class DiscoveredRoots(Struct, frozen=True):
    roots: list[Path]
    configuration_folders: frozenset[Path]


class _Listing(Struct, frozen=True):
    path: Path
    is_configuration: bool
    is_excluded: bool
    test_files: list[str]


def discover(folders: Folders, exclude: Sequence[str], diagnostics: Diagnostics) -> DiscoveredRoots:
    listings = list(_walk(folders.top, exclude, diagnostics))
    configurations = frozenset(each.path for each in listings if each.is_configuration)
    called: set[Path] = set()
    borrowed: set[Path] = set()
    for listing in listings:
        if listing.is_configuration:
            calls = set(_calls(folders[listing.path])) - {listing.path}
            (borrowed if listing.is_excluded else called).update(calls)
        # A test's sources start from the folder under test, which is this one or the one above.
        tested = listing.path if listing.is_configuration else listing.path.parent
        for name in listing.test_files:
            sources = _test_sources(listing.path / name)
            borrowed.update({called_folder(tested, source) for source in sources} - {tested})
    roots = [
        each.path
        for each in listings
        if each.is_configuration and not each.is_excluded and each.path not in called
        # A test or an example may borrow a real root, which its backend then gives away.
        if declares_backend(folders[each.path])
        or (each.path not in borrowed and _has_marker(folders[each.path]))
    ]
    return DiscoveredRoots(sorted(roots), configurations)


def declares_backend(folder: Folder) -> bool:
    return folder.module.backend is not None or _broken_file_has(folder, _BACKEND)


def _has_marker(folder: Folder) -> bool:
    return (
        bool(folder.module.providers)
        or any(os.path.exists(folder.path / name) for name in _MARKERS)
        or _broken_file_has(folder, _PROVIDER)
    )


def _broken_file_has(folder: Folder, pattern: re.Pattern[str]) -> bool:
    return not folder.module.is_whole and any(map(pattern.search, folder.texts.values()))


def _walk(top: Path, exclude: Sequence[str], diagnostics: Diagnostics) -> Iterator[_Listing]:
    """Follows no link to a folder: what it leads to is found under its real name, or is outside."""
    pending = [(top, IgnoreRules.above(top), False)]
    while pending:
        path, rules, is_excluded = pending.pop()
        name = os.path.relpath(path, top)
        is_excluded = is_excluded or any(matches(pattern, name) for pattern in exclude)
        try:
            with os.scandir(path) as scan:
                is_folder = {entry.name: entry.is_dir(follow_symlinks=False) for entry in scan}
        except OSError as problem:
            if not is_excluded:
                detail = f"{name} cannot be read, so no root in it is found: {problem.strerror}."
                diagnostics.warning("Unreadable directory", detail)
            continue
        if ".gitignore" in is_folder:
            rules = rules.entering(path)
        kept = [
            entry
            for entry, is_dir in is_folder.items()
            if is_dir or is_configuration_file(entry) or _TEST_FILE.fullmatch(entry)
            if entry not in NEVER_ENTERED
            and not rules.ignores(os.path.join(path, entry), is_folder=is_dir)
        ]
        pending += [
            (path / entry, rules, is_excluded)
            for entry in kept
            # Whatever TF_DATA_DIR calls it, a data folder holds copies of modules.
            if is_folder[entry] and not os.path.exists(f"{path}/{entry}/modules/modules.json")
        ]
        files = [entry for entry in kept if not is_folder[entry]]
        tests = [entry for entry in files if _TEST_FILE.fullmatch(entry)]
        yield _Listing(path, len(files) > len(tests), is_excluded, tests)


def _calls(folder: Folder) -> Iterator[Path]:
    yield from called_locally(folder).values()
    for text in () if folder.module.is_whole else folder.texts.values():
        yield from (called_folder(folder.path, each) for each in _LOCAL_SOURCE.findall(text))


def _test_sources(path: Path) -> list[str]:
    sources: list[str | None] = []
    left_to_test = Diagnostics()
    with suppress(DiagnosticError):
        source = read_source(path, path.name)
        try:
            body = parse_file(source, cached=False)
        except DiagnosticError:
            return _LOCAL_SOURCE.findall(source.text)
        for run in body.partial(BodySpec(blocks={"run": ("name",)}), left_to_test)[0].blocks:
            for call in run.body.partial(BodySpec(blocks={"module": ()}), left_to_test)[0].blocks:
                given = call.body.partial(BodySpec(frozenset({"source"})), left_to_test)[0]
                sources += [text_of(each.expression, NO_NAMES) for each in given.arguments.values()]
    return [each for each in sources if each and is_local(each)]
