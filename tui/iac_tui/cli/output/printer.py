"""A `Printer` writes lines, diagnostics and outputs as plain text, with the secrets masked."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from iac_core.api import Mask, data_dir
from iac_core.diagnostics import Code, Diagnostic
from iac_core.state.model import StoredOutput
from iac_tui.cli.invocation import Invocation
from iac_tui.present.show_sensitive import bare_diagnostic, bare_outputs
from iac_tui.present.text.lines import Line, Role, Span, joined, text_lines


class Printer:
    def __init__(self, invocation: Invocation, mask: Mask) -> None:
        self._invocation = invocation
        self._shows_sensitive = invocation.arguments.on("show-sensitive")
        self._arguments = invocation.arguments
        self._streams = invocation.streams
        self._mask = mask

    def lines(self, lines: Iterable[Line]) -> None:
        self._streams.write(joined(lines, colour=self._streams.is_coloured()))

    def error_lines(self, lines: Iterable[Line]) -> None:
        self._streams.write_error(joined(lines, colour=self._streams.is_coloured(errors=True)))

    def say(self, text: str, role: Role = Role.PLAIN) -> None:
        self.lines(text_lines(self._mask.mask_message(text), role))

    def addresses(self, addresses: Iterable[object]) -> None:
        self.lines((Span(str(address)),) for address in addresses)

    def workspaces(self, names: Sequence[str], current: str) -> None:
        self.say("\n".join(f"{'*' if name == current else ' '} {name}" for name in names))
        self.lines([()])

    def reportable(self, diagnostics: Iterable[Diagnostic]) -> tuple[Diagnostic, ...]:
        """Returns the diagnostics masked, without the warnings that `-deprecation` turns off."""
        masked = (self._mask.mask_diagnostic(d) for d in diagnostics if not self._is_muted(d))
        return tuple(map(bare_diagnostic, masked) if self._shows_sensitive else masked)

    def _is_muted(self, diagnostic: Diagnostic) -> bool:
        level = self._arguments.text("deprecation")
        if diagnostic.code is not Code.DEPRECATED or level in ("", "module:all"):
            return False
        if level == "module:none" or diagnostic.range is None:
            return level == "module:none"
        folder = Path(self._invocation.folder)
        installed = folder / data_dir(folder, self._invocation.environ)
        return (folder / diagnostic.range.source.name).is_relative_to(installed)

    def diagnostics(self, diagnostics: Sequence[Diagnostic], *, to_stderr: bool = False) -> None:
        """Prints errors on standard error. Warnings go there too if a program reads the output."""
        wanted = self.reportable(diagnostics)
        if warnings := [diagnostic for diagnostic in wanted if not diagnostic.is_error]:
            (self.error_lines if to_stderr else self.lines)([(), *self._warning_lines(warnings)])
        if errors := [diagnostic for diagnostic in wanted if diagnostic.is_error]:
            self.error_lines([(), *self._diagnostic_lines(errors, "consolidate-errors")])

    def _warning_lines(self, warnings: Sequence[Diagnostic]) -> list[Line]:
        if self._arguments.on("compact-warnings"):
            places = {f"{w.summary} ({w.range})" if w.range else w.summary: w for w in warnings}
            return [(Span("Warning: ", Role.WARNING), Span(text)) for text in places]
        return self._diagnostic_lines(warnings, "consolidate-warnings")

    def _diagnostic_lines(self, diagnostics: Sequence[Diagnostic], grouping: str) -> list[Line]:
        from iac_tui.present.diagnostics import diagnostics_lines

        if self._arguments.is_off(grouping):
            return [line for each in diagnostics for line in (*diagnostics_lines([each]), ())]
        return diagnostics_lines(diagnostics)

    def outputs(self, outputs: Mapping[str, StoredOutput]) -> None:
        from iac_tui.present.console import outputs_text

        if self._shows_sensitive:
            self._streams.write(f"{outputs_text(bare_outputs(outputs))}\n")
        else:
            self._streams.write(f"{outputs_text(outputs, self._mask)}\n")
