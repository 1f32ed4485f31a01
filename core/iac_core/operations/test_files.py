"""Finds the test files that a root's settings select."""

from iac_core.moduletest.discovery import find_test_files
from iac_core.runtime.settings import Settings


def test_file_names(settings: Settings) -> list[str]:
    directory = settings.test_directory
    return [] if directory is None else find_test_files(settings.folder, directory)
