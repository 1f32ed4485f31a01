"""The results of `test` are written as JUnit XML, with the elements that Terraform's report has."""

import re
from collections import Counter
from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from iac_core.api import FileResult, Mask, RunResult, SuiteResult, Verdict
from iac_core.diagnostics import Diagnostic
from iac_tui.present.diagnostics import diagnostics_lines
from iac_tui.present.text.lines import joined

_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def junit_xml(result: SuiteResult, secrets: Mask) -> bytes:
    """The diagnostics are masked again, since a later run may have brought a secret to light."""
    suites = Element("testsuites")
    for file in result.files:
        counts = Counter(run.verdict for run in file.runs)
        suite = SubElement(
            suites,
            "testsuite",
            name=file.name,
            tests=str(len(file.runs)),
            skipped=str(counts[Verdict.SKIP]),
            failures=str(counts[Verdict.FAIL]),
            errors=str(counts[Verdict.ERROR]),
        )
        suite.extend(_case(file, run, secrets, stopped=result.stopped) for run in file.runs)
    indent(suites)
    text = _NOT_XML.sub("\ufffd", tostring(suites, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()


def _case(file: FileResult, run: RunResult, secrets: Mask, *, stopped: bool) -> Element:
    case = Element("testcase", name=run.name, classname=file.name)
    if run.started_at:
        case.attrib |= {"time": f"{run.seconds:.3f}", "timestamp": run.started_at}
    diagnostics = list(map(secrets.mask_diagnostic, run.diagnostics))
    errors = [each for each in diagnostics if each.is_error]
    if run.verdict is Verdict.SKIP:
        cause = "an interrupt" if stopped else "a previous testcase error"
        SubElement(case, "skipped", message=f"Testcase skipped due to {cause}")
    elif run.verdict is Verdict.FAIL:
        count = f"{len(errors)} of {run.assertions} assertions failed"
        message = f"{count}{', including' * (len(errors) > 1)}: {errors[0].detail}"
        SubElement(case, "failure", message=message).text = _text(errors)
    elif run.verdict is Verdict.ERROR:
        SubElement(case, "error", message="Encountered an error").text = _text(errors)
    if others := [d for d in diagnostics if run.verdict is Verdict.SKIP or not d.is_error]:
        SubElement(case, "system-err").text = _text(others)
    return case


def _text(diagnostics: Iterable[Diagnostic]) -> str:
    return joined(diagnostics_lines(diagnostics))
