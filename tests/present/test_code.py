from iac_tui.present.text.hcl_highlighting import code_lines
from iac_tui.present.text.lines import Role, joined

CODE = """resource "a" "b" {
  n1 = [1, true] # note
  s  = "x \\" # y"

  t = <<-EOT
    not { "code" } 2
  EOT
}
"""


def test_highlighting_keeps_the_text_and_tells_code_from_what_is_quoted():
    lines = code_lines(CODE)
    assert joined(lines) == CODE
    assert [(s.text, s.role) for line in lines for s in line if s.role is not Role.PLAIN] == [
        ("resource", Role.ACCENT),
        ('"a"', Role.CREATE),
        ('"b"', Role.CREATE),
        ("1", Role.READ),
        ("true", Role.READ),
        ("# note", Role.MUTED),
        ('"x \\" # y"', Role.CREATE),
        ("<<-EOT", Role.MUTED),
        ('    not { "code" } 2', Role.CREATE),
        ("  EOT", Role.MUTED),
    ]
