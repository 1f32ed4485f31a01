"""The leaves of generated expressions, by kind. Each is source text."""

from iac_core.values.quoting import quote

FILES = {
    "docs/a.txt": "alpha\r\n",
    "docs/.b.txt": "e\u0301",
    "docs/deep/c1.md": "",
    "docs/deep/er/c2.txt": "x: [1, 2]\n",
    "docs/line.tftpl": "%{ for i in items ~}\n${name}=${i}\n%{ endfor ~}\n",
    "docs/lone.tftpl": "${items}",
}


def write_files(folder):
    for name, content in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode())


def _quoted(choices):
    return [quote(choice) for choice in choices.split("¦")]


LITERALS = {
    "string": _quoted(
        "¦a¦b¦ab¦Hello wide_world-x¦a,b,,c¦ padded\t¦one\ntwo\n¦dos\r\n¦12¦-1.5¦true¦1e3¦0¦,¦é"
        "¦\u0301¦straße İǆ ᾳΣ¦👩‍👩‍👧🇫🇷x¦日本\u3000¦<a&b>\u2028¦\"\\'¦${x}¦\x1c\x7f\b¦50%+/=¦yes"
        "¦ lead\nx\n\n¦tail \nx¦\u0085\u00a0\ufeff¦" + "long  words in a row " * 6
    ),
    "number": [
        *map(str, (0, 1, 2, 3, -1, -2, 7, 10, 255, 123456789, 2**53 + 1, 2**64)),
        *(
            "0.5",
            "-2.5",
            "0.1",
            "1.25",
            "3.14159",
            "1e6",
            "1e21",
            "0.00001234",
            "999999.5",
            "(1/3)",
        ),
    ],
    "small": ["0", "1", "1", "2", "2", "3", "4", "-1", "8"],
    "bool": ["true", "false"],
    "list": ["[]", '["a", "b"]', '["b", "a", "b", ""]', "[3, 1, 2]", '[1, "a", true]', "[[1], []]"],
    "map": ["{}", "{ a = 1, b = 2 }", '{ a = "x", c = ["y"] }', 'tomap({ b = "1", "é" = "2" })'],
    "key": _quoted("a¦b¦c¦é¦a b"),
    "pattern": _quoted(
        r"a¦¦.¦[a-z]+¦(a)|(b)¦(?P<x>\w)(?P<y>\d)?¦(?<x>.)¦^¦$¦\b¦x*¦(?i)hello"
        r"¦\s+¦\pL¦(?m)^.¦[[:alpha:]]"
        r"¦(?s).+?¦(a)(?P<n>b)¦(¦\1¦(?=a)¦a{2,1}¦\Qa,\E¦\x{e9}¦\z¦\W*¦[^a]?"
    ),
    "replacement": _quoted("¦-¦$0$0¦$1¦${1}x¦$1x¦$x¦${y}¦$$¦$¦\\1¦$01¦${¦$é"),
    "prefix": _quoted(
        "10.0.0.0/8¦192.168.5.77/24¦0.0.0.0/0¦255.255.255.0/24¦010.1.0.0/016¦1.2.3.4/32¦::/0"
        "¦2001:db8::/32¦fd00:0:0:1::/112¦10.0.0.0¦10.2.3.4¦2001:db8::1¦1.2.3/8"
    ),
    "time": _quoted(
        "2024-02-29T23:59:59Z¦2031-01-05T00:07:09.25+05:30¦0001-01-01T12:00:00-00:00"
        "¦9999-12-31T23:00:00-08:00¦0000-01-01T00:00:00Z¦2023-02-29T00:00:00Z¦2024-01-01T1:02:03Z"
        "¦2024-01-01T01:02:03,5Z¦2024-01-01T01:02:03+24:00¦2024-01-01t01:02:03z¦2024-01-01"
    ),
    "duration": _quoted("1h¦-90m¦1.5h30s¦0¦.75s¦1.s¦999ms1us¦-1ns¦+2562047h¦2562048h¦1d¦5¦¦1µs"),
    "layout": _quoted(
        "YYYY-MM-DD'T'hh:mm:ssZ¦EEEE, D MMMM YY¦EEE MMM H:m:s aa AA HH h M"
        "¦ZZZ ZZZZ ZZZZZ¦'o''clock' ''"
        "¦'open¦'a''¦'''¦YYY¦x¦é 1¦ZZ"
    ),
    "json": _quoted(
        '{"a":1,"b":[true,null]}¦[1,"a",{}]¦null¦1e2¦ "\\u00e9\\ud83d\\ude00" '
        '¦{"a":1,"a":2}¦[1,]¦01'
        '¦0.10¦"\\ud800"¦1 2¦¦12345678901234567890.5¦NaN¦{"e":"e\\u0301"}'
    ),
    "yaml": _quoted(
        "a: 1¦- y\n- No\n- ~\n- nULL¦[0x1F, 0o7, 017, 1_0, +.5, 1., -0x1, 0b1]"
        "¦a: &x [1]\nb: *x¦¦# c"
        "¦b: 2\n<<: {b: 1, c: 3}¦<<: [1]¦'<<': {a: 1}¦2001-2-3¦2001-02-03 4:05:06.7¦2001-02-30"
        "¦2001-02-03t04:05:06-01:00¦!!int '1'¦!!int 1_0¦!!str 1¦!!bool x¦!!null x¦! 1¦!!set {a}"
        "¦a: |-\n 12¦a: >\n x\n y¦{1.50: a, no: b}¦~: a¦[a: b, c]¦{a:1}"
        '¦[a:b, ?x]¦"\\x41\\_"¦a: 1\n---'
        "¦%YAML 1.1\n---\na¦%YAML 1.2\n---\na¦a:\t1¦\ufeffa: b¦.5e1¦-.inf¦a: <<¦[http://a/b]¦---"
    ),
    "csv": _quoted(
        'a,b\n1,2¦a¦¦a\r\n"x\r\n""y"""\r¦a,\n,¦\n\na\n \n¦a\n"x"y¦a\n x"¦a\rb\n1¦a,b\n1'
    ),
    "base64": _quoted("¦YQ==¦YR==¦YQ¦w6k=¦YW\nJj¦/w==¦YQ==YQ==¦/v8AYQ==¦//5hAA==¦gQ==¦===="),
    "charset": _quoted(
        "UTF-8¦utf-16¦UTF-16LE¦latin1¦windows-1252¦US-ASCII¦ascii¦utf8¦IBM437¦Shift_JIS¦GBK¦EUC-KR"
        "¦ISO-8859-15¦UTF-32"
    ),
    "path": _quoted(
        "docs/a.txt¦docs/.b.txt¦docs//deep/../a.txt¦docs¦docs/none¦docs/a.txt/x¦//a/¦a/."
    ),
    "glob": _quoted(
        "*¦**¦**/*.txt¦*/c?.{md,txt}¦deep/**¦[!a]*¦{a,.{b,c}}.txt¦d**/*¦[¦{a¦\\a*¦**/er/**"
    ),
}

# A value of each kind whose content is not known, with and without refinements.
UNKNOWNS = {
    "string": [
        "local.unknown",
        '"id-${local.unknown}"',
        '"[${local.unknown}"',
        "upper(local.unknown)",
    ],
    "number": [
        "tonumber(local.unknown)",
        "length(local.unknown)",
        "(tobool(local.unknown) ? 1 : 5)",
    ],
    "bool": ["tobool(local.unknown)", '(local.unknown == "a")'],
    "list": [
        'split(",", local.unknown)',
        'toset(["a", local.unknown])',
        '(tobool(local.unknown) ? ["a"] : ["b", "c"])',
        '(tobool(local.unknown) ? [1, "a"] : [2, "b"])',
        'setunion(split(",", local.unknown))',
    ],
    "map": [
        "(tobool(local.unknown) ? { a = 1 } : { a = 2 })",
        "(tobool(local.unknown) ? { a = 1 } : { b = 2 })",
        "tomap({ a = local.unknown })",
    ],
}
UNTYPED_UNKNOWN = "jsondecode(local.unknown)"

NULLS = {
    "string": "tostring(null)",
    "number": "tonumber(null)",
    "bool": "tobool(null)",
    "list": '(true ? null : tolist(["a"]))',
    "map": "(true ? null : tomap({ a = 1 }))",
}
