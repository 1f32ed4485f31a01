"""The ways to make an expression of each kind. `<kind>` stands for an operand."""


def _lines(text):
    return [each.strip() for line in text.strip().splitlines() for each in line.split(" ¦ ")]


def _each(names, arguments):
    return [f"{name}({arguments})" for name in names.split()]


# These keep the kind of their operands, which is written `<same>`.
GENERIC = _lines("""
    (<bool> ? <same> : <same>) ¦ (<bool> ? <same> : <same>) ¦ (<bool> ? <same> : <any>)
    try(<same>, <same>) ¦ coalesce(<same>, <same>) ¦ nonsensitive(<same>) ¦ "${<same>}"
    [<same>, <same>][<small>] ¦ { a = <same>, b = <any> }[<key>] ¦ { a = <same> }.a
    element([<same>, <same>], <small>) ¦ one([<same>]) ¦ lookup({ a = <same> }, <key>, <same>)
    jsondecode(jsonencode(<same>)) ¦ yamldecode(yamlencode(<same>))
""")

PRODUCTIONS = {
    "string": [
        *_each("lower upper title chomp trimspace strrev urlencode urldecode", "<string>"),
        *_each("base64encode md5 sha1 sha256 sha512 base64sha256 base64sha512", "<string>"),
        *_each("trim trimprefix trimsuffix", "<string>, <string>"),
        *_each("basename dirname pathexpand file filebase64 filemd5 filesha1", "<path>"),
        *_each("filesha256 filesha512 filebase64sha256 filebase64sha512", "<path>"),
        *_each("tostring jsonencode jsonencode yamlencode yamlencode", "<any>"),
        *_lines("""
            "${<string>}-${<primitive>}" ¦ "x ${~ <primitive> ~} y" ¦ "${<string>}${<string>}"
            "%{ if <bool> }${<string>}%{ else } no %{~ endif }" ¦ "a%{ if <bool> }b%{ endif }"
            "(%{ for k, v in <collection> }${k}=${v},%{ endfor })"
            "%{ for v in <list> }${v}%{ endfor }"
            substr(<string>, <small>, <small>) ¦ indent(<small>, <string>) ¦ join(<string>, <list>)
            join(",", <list>, <list>) ¦ replace(<string>, <string>, <string>)
            replace(<string>, "/${<pattern>}/", <replacement>) ¦ regex(<pattern>, <string>)
            format("a<verb>", <primitive>) ¦ format("<verb>|<verb>%%", <number>, <any>)
            format("<verb>", <number>) ¦ format("%[2]s %[1]v %v", <any>, <string>)
            format(<string>, <list>...) ¦ base64decode(<base64>)
            base64gunzip(base64gzip(<string>))
            textencodebase64(<string>, <charset>) ¦ textdecodebase64(<base64>, <charset>)
            cidrhost(<prefix>, <number>) ¦ cidrnetmask(<prefix>) ¦ uuidv5("dns", <string>)
            cidrsubnet(<prefix>, abs(<small>), abs(<small>)) ¦ timeadd(<time>, <duration>)
            formatdate(<layout>, <time>) ¦ uuid() ¦ timestamp() ¦ bcrypt(<string>)
            templatefile("docs/line.tftpl", { name = <string>, items = <list> })
            templatestring("$${a}!", <map>)
        """),
    ],
    "number": [
        *(f"(<number> {operator} <number>)" for operator in "+-*/%"),
        *_each("abs ceil floor signum -", "<number>"),
        *_each("min max log pow", "<number>, <number>"),
        *_lines("""
            length(<collection>) ¦ length(<string>) ¦ sum(<list>) ¦ sum([<number>, <number>])
            max(<list>...) ¦ tonumber(<primitive>) ¦ parseint(<string>, 16) ¦ parseint("-Zz", 62)
            parseint(<string>, <number>) ¦ index(<list>, <primitive>) ¦ timecmp(<time>, <time>)
        """),
    ],
    "bool": [
        *(f"(<number> {operator} <number>)" for operator in ("<", "<=", ">", ">=", "==")),
        *_each("startswith endswith strcontains", "<string>, <string>"),
        *_each("alltrue anytrue", "[<bool>, <bool>]"),
        *_each("can issensitive", "<any>"),
        *_lines("""
            (<bool> && <bool>) ¦ (<bool> || <bool>) ¦ !<bool> ¦ (<any> == <any>) ¦ (<any> != null)
            (<list> == <list>) ¦ (<map> != <map>) ¦ (<string> == <string>) ¦ tobool(<primitive>)
            contains(<list>, <any>) ¦ cidrcontains(<prefix>, <prefix>) ¦ fileexists(<path>)
        """),
    ],
    "list": [
        *_each("tolist toset tolist toset compact distinct flatten reverse sort", "<list>"),
        *_each("concat coalescelist setunion setintersection", "<list>, <list>"),
        *_each("setsubtract setproduct", "<list>, <list>"),
        *_each("keys values", "<map>"),
        *_lines("""
            [<string>, <string>] ¦ [<number>, <number>, <number>] ¦ [<any>] ¦ [<any>, <any>]
            [<list>, <list>] ¦ [<map>, <map>] ¦ tolist([<map>, <map>]) ¦ toset([<any>, <any>])
            [for v in <collection> : v] ¦ [for k, v in <collection> : [k, <any>] if <bool>]
            [for v in <list> : "${v}!" if v != <primitive>] ¦ (<any>)[*] ¦ [<map>, <map>][*].a
            tolist([<map>]).*.a ¦ (<list>)[*][0] ¦ concat(tolist(<list>), tolist(<list>))
            split(<string>, <string>) ¦ chunklist(<list>, <small>) ¦ slice(<list>, <small>, <small>)
            range(<small>) ¦ range(<small>, <small>, <number>) ¦ matchkeys(<list>, <list>, <list>)
            formatlist("%v=%v", <list>, <any>) ¦ regexall(<pattern>, <string>) ¦ csvdecode(<csv>)
            cidrsubnets(<prefix>, <small>, <small>, <small>) ¦ fileset("docs", <glob>)
        """),
    ],
    "map": _lines("""
        { a = <any>, b = <any> } ¦ { a = <string>, (<key>) = <string> } ¦ { (<primitive>) = <list> }
        tomap(<map>) ¦ merge(<map>, <map>) ¦ merge(<map>, <map>, <map>) ¦ merge(<list>...)
        merge(tomap(<map>), tomap(<map>)) ¦ zipmap(<list>, <list>)
        transpose({ a = <list>, b = <list> })
        zipmap([<key>, <key>], [<any>, <any>]) ¦ { for k, v in <collection> : k => v if <bool> }
        { for v in <list> : v => <any>... } ¦ { for k, v in <map> : <key> => v }
    """),
    # Nested values whose types may or may not unify.
    "shape": _lines("""
        [<part>] ¦ [<part>, <part>] ¦ { a = <part> } ¦ { a = <part>, b = <part> } ¦ { b = <part> }
        tolist([<part>]) ¦ toset([<part>, <part>]) ¦ tomap({ a = <part> }) ¦ [] ¦ {} ¦ tolist([])
    """),
    "any": _lines("""
        (<list>)[<small>] ¦ (<map>)[<key>] ¦ (<map>).a ¦ (<collection>)[<primitive>] ¦ one(<list>)
        element(<list>, <number>) ¦ lookup(<map>, <key>) ¦ lookup(<map>, <key>, <any>)
        jsondecode(<json>) ¦ jsondecode(<string>) ¦ yamldecode(<yaml>) ¦ yamldecode(<yaml>)
        (<bool> ? <shape> : <shape>) ¦ (<bool> ? <shape> : <shape>) ¦ (<shape> == <shape>)
        tolist([<shape>, <shape>]) ¦ toset([<shape>, <shape>]) ¦ tomap({ a = <shape>, b = <shape> })
        coalesce(<shape>, <shape>) ¦ (<shape>)[*].a ¦ [for k, v in <shape> : v]
        coalesce(<any>, <any>) ¦ templatefile("docs/lone.tftpl", { items = <any> })
    """),
}
