"""Every mistake in a registry is reported at its own line and column, which ^ marks here."""

import pytest
from opweave_gen.c_forms import MAX_RESULTS
from opweave_gen.document import MAX_BYTES

UNARY = "- func: f(Tensor self) -> Tensor\n  kernel: toy/unary\n"
RANK = "- func: f(Tensor self, int k) -> Tensor\n  kernel: toy/rank\n"
CANNOT_SERVE = (
    "kernel 'toy/rank' cannot serve {}; it serves these kinds: bool, unsigned, signed, float"
)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("^cup: [all]", "unknown key 'cup'; did you mean 'cpu'?"),
        ("^cpuhalf: true", "unknown key 'cpuhalf'; did you mean 'cpu_half'?"),
        ("^CPU: [all]", "unknown key 'CPU'; did you mean 'cpu'?"),
        ("^zzz: 1", "unknown key 'zzz'"),
        ("cpu: [bool, ^flaot32]", "unknown dtype 'flaot32'; did you mean 'float32'?"),
        ("cuda: [^flaots]", "unknown dtype 'flaots'; did you mean 'floats'?"),
        ("cuda_^bflaot16: true", "unknown dtype 'bflaot16'; did you mean 'bfloat16'?"),
        ("^cpu_ints: true", "a flag names one dtype; list 'ints' under 'cpu'"),
        ("cpu_half: ^maybe", "'cpu_half' must be true or false, not 'maybe'"),
        ("cpu_half: ^1", "'cpu_half' must be true or false, not '1'"),
        ("cpu_half: ^'true'", "'cpu_half' must be true or false, without quotes"),
        ("cpu_half: ^[true]", "'cpu_half' must be true or false"),
        ("cpu_half:^", "'cpu_half' must be true or false"),
        ("cpu: ^bool, ints", "'cpu' must be a list"),
        ("cpu: [^[bool]]", "a dtype must be text"),
        ("doc: ^{a: b}", "'doc' must be text; quote it if it holds ': '"),
        ("^kernel: toy/rank", "repeated key 'kernel' (first on line 2)"),
        (
            "cpu_half: on\n  ^cpu_float16: on",
            "repeated key: 'cpu_float16' is the same as 'cpu_half'",
        ),
        ("cpu: [ints, ^complex]", CANNOT_SERVE.format("complex64, complex128")),
        ("cuda: [^all]", CANNOT_SERVE.format("complex64, complex128")),
        ("^cpu_complex64: true", CANNOT_SERVE.format("complex64")),
        ("cname: ^Rank", "cname 'Rank' must be lower-case letters, digits and underscores"),
        ("cname: ^call", "C name 'ow_call' is taken by the runtime; set another 'cname'"),
        ("dispatch: ^slef", "unknown tensor or dtype argument 'slef'; did you mean 'self'?"),
        ("dispatch: ^k", "unknown tensor or dtype argument 'k'"),
    ],
)
def test_a_bad_line_in_an_entry(workspace, line, message):
    workspace.expect_errors(f"{RANK}  {line}\n", message)


@pytest.mark.parametrize(
    ("func", "message"),
    [
        ("f(^Tensr self, int k) -> Tensor", "unknown type 'Tensr'; did you mean 'Tensor'?"),
        ("f(Tensor self, int k) -> ^tensor", "unknown type 'tensor'; did you mean 'Tensor'?"),
        ("f(Tensor self, int k, int ^k) -> Tensor", "repeated argument 'k'"),
        ("f(Tensor self) -> (Tensor a, Tensor ^a)", "repeated result 'a'"),
        ("f(Tensor self, int int_, int ^int) -> Tensor", "'int' and 'int_' have one name in C"),
        ("f(Tensor self ^int k) -> Tensor", "expected ',' or ')', found 'int'"),
        ("f(Tensor self, int^) -> Tensor", "expected the argument's name, found ')'"),
        ("f(Tensor self, int k^)", "expected '->', found the end of the signature"),
        ("f(Tensor self, *, ^*, int k) -> Tensor", "expected a type, found '*'"),
        ("f(Tensor self, int k=^) -> Tensor", "expected a default value, found ')'"),
        ("f(Tensor self) -> Tensor a ^b", "expected the end of the signature, found 'b'"),
        (
            "f(Tensor self, ^Generator[] g) -> Tensor",
            "an argument of type 'Generator[]' has no C form",
        ),
        ("f(Tensor self, ^int?[] k) -> Tensor", "an argument of type 'int?[]' has no C form"),
        ("f(Tensor self) -> ^str", "a result of type 'str' has no C form"),
        ("f(Tensor self, ^int(a) k) -> Tensor", "only a Tensor takes an alias mark, not 'int'"),
        ("f(Tensor self, ^int[9] k) -> Tensor", "a list's length is at most 8"),
        ("f(Tensor self, ^float k) -> Tensor", "kernel 'toy/rank' takes 'int k', not 'float'"),
        ("^f(Tensor self) -> Tensor", "kernel 'toy/rank' also takes 'int k'"),
        ("f(Tensor self, int k) -> ^Scalar", "kernel 'toy/rank' returns (Tensor)"),
        (
            "f(Tensor ^slef, int k) -> Tensor",
            "kernel 'toy/rank': unknown argument 'slef'; did you mean 'self'?",
        ),
        ("^f(int k) -> Tensor", "'f' has no Tensor or ScalarType argument to take a dtype from"),
        ("^__(Tensor self, int k) -> Tensor", "'__' has no name in C; set a 'cname'"),
        (
            "^version(Tensor self, int k) -> Tensor",
            "C name 'ow_version' is taken by the runtime; set another 'cname'",
        ),
    ],
)
def test_a_bad_signature(workspace, func, message):
    workspace.expect_errors(f"- func: {func}\n  kernel: toy/rank\n", message)


@pytest.mark.parametrize(
    ("argument", "default", "hint"),
    [
        ("int x", "0.5", ""),
        ("int x", "True", ""),
        ("int x", "None", "; write 'int?' to allow None"),
        ("int x", "9223372036854775808", "; it needs more than 64 bits"),
        ("int x", "[1]", ""),
        ("bool x", "1", ""),
        ("bool x", "false", "; did you mean 'False'?"),
        ("float x", "1e999", "; it is too large for a double"),
        ("Scalar x", "'1'", ""),
        ("Scalar x", "18446744073709551616", "; it needs more than 64 bits"),
        ("str x", "mean", ""),
        ("Tensor x", "0", ""),
        ("int[] x", "1", ""),
        ("int[2] x", "[1,2.5]", ""),
        ("ScalarType x", "flaot32", "; unknown value 'flaot32'; did you mean 'float32'?"),
    ],
)
def test_a_default_that_does_not_fit(workspace, argument, default, hint):
    workspace.expect_errors(
        f"- func: f(Tensor self, {argument}=^{default}) -> Tensor\n  kernel: toy/rank\n",
        f"default {default} does not fit '{argument}'{hint}",
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "- func: f(Tensor self) -> Tensor\n  kernel: ^toy/unray\n",
            "unknown kernel 'toy/unray'; did you mean 'toy/unary'?",
        ),
        ("- ^func: f(Tensor self) -> Tensor\n", "the entry has no 'kernel'"),
        ("- ^kernel: toy/unary\n", "the entry has no 'func'"),
        ("- ^fnuc: f()\n  kernel: toy/unary\n", "unknown key 'fnuc'; did you mean 'func'?"),
        (UNARY + UNARY.replace("f(", "^f("), "repeated operator 'f' (first on line 1)"),
        (
            UNARY + UNARY.replace("f(", "^_F("),
            "C name 'ow_f' is taken by 'f'; set another 'cname'",
        ),
        (
            UNARY + UNARY.replace("f(", "^f.out("),
            "C name 'ow_f_out' is taken by 'f'; set another 'cname'",
        ),
        (
            UNARY.replace("unary", "host_only") + "  cuda: [^ints]\n",
            "kernel 'toy/host_only' has no cuda form",
        ),
        (UNARY + "^\tcpu: [all]\n", "a tab; indent with spaces"),
        (UNARY + "  ^\tcpu: [all]\n", "a tab; indent with spaces"),
        (UNARY.replace("- ", "-^\t"), "a tab; indent with spaces"),
        (UNARY.replace("func: ", "func:^\xa0"), "a no-break space; use a plain one"),
        (UNARY + "^\xa0\xa0cpu: [all]\n", "a no-break space; use a plain one"),
        (
            UNARY + "  doc: a^: b\n",
            "not valid YAML: mapping values are not allowed in this context",
        ),
        (UNARY + "  doc: é^\x01\n", "not valid YAML: control characters are not allowed"),
        (UNARY + "  cpu: ^*missing\n", "not valid YAML: found undefined alias"),
        ("^func: f(Tensor self) -> Tensor\n", "the registry must be a list"),
        ("- ^f\n", "an entry must be a mapping of keys to values"),
        ("^# nothing\n", "the file is empty"),
        ("- " * 32 + "^" + "- " * 100_000, "nested more than 32 deep"),
        ("- func: ^[f]\n  kernel: toy/unary\n", "a signature must be text"),
        (
            UNARY.replace("-> Tensor", "-> ^Tensor?"),
            "a result of type 'Tensor?' has no C form",
        ),
        (
            UNARY.replace("-> Tensor", f"-> ({'Tensor, ' * MAX_RESULTS}^Tensor)"),
            f"more than {MAX_RESULTS} results",
        ),
    ],
    ids=lambda value: value[-40:],
)
def test_a_bad_file(workspace, text, message):
    workspace.expect_errors(text, message)


def test_a_file_that_is_too_large_is_not_read(workspace):
    workspace.expect_errors("^" + "#" * (MAX_BYTES + 1), "the file is larger than 4 MiB")


def test_a_chain_of_merges_has_a_limit(workspace):
    links = ", ".join(f"&m{n + 1} {{<<: *m{n}}}" for n in range(32))
    workspace.write(f"{UNARY}  unread: [&m0 {{}}, {links}]\n  <<: *m32\n")
    assert workspace.errors()[-1].endswith(":3:12: error: merges are nested more than 32 deep")


def test_an_error_after_an_escape_stays_on_its_line(workspace):
    workspace.write('- func: "f(Tensor \\x7a, int) -> Tensor"\n  kernel: toy/unary\n')
    (error,) = workspace.errors()
    assert error.startswith(f"{workspace.registry}:1:")


def test_an_empty_family_is_an_error(workspace):
    workspace.write("[]")
    workspace.expect_errors("^", "the file is empty", path=workspace.kernels)


def test_all_errors_come_at_once_and_in_order(workspace):
    workspace.expect_errors(
        """\
        - func: f(^Tensr self, int k=^0.5, int ^k) -> Tensor
          kernel: ^toy/rnak
        ^\tcpu: [^itns]
        - func: g(Tensor self, int k) -> Tensor
          kernel: toy/rank
          ^dco: Hello.
          cpu_bool: ^sure
          ^cuda_complex64: true
        - func: ^g(Tensor self) -> Tensor
          kernel: toy/unary
        """,
        "unknown type 'Tensr'; did you mean 'Tensor'?",
        "default 0.5 does not fit 'int k'",
        "repeated argument 'k'",
        "unknown kernel 'toy/rnak'; did you mean 'toy/rank'?",
        "a tab; indent with spaces",
        "unknown dtype 'itns'; did you mean 'ints'?",
        "unknown key 'dco'; did you mean 'doc'?",
        "'cpu_bool' must be true or false, not 'sure'",
        CANNOT_SERVE.format("complex64"),
        "repeated operator 'g' (first on line 4)",
    )


def test_a_tab_that_is_allowed_does_not_hide_a_syntax_error(workspace):
    workspace.expect_errors(
        UNARY + "  doc: |\n    text\n    \tindented\n  cname: a^: b\n",
        "not valid YAML: mapping values are not allowed in this context",
    )


@pytest.mark.parametrize(
    "func",
    [
        '"f(Tensor self, ^itn k) -> Tensor"',
        "'f(Tensor self, str s=''é'', ^itn k) -> Tensor'",
        r'"f(Tensor self, str s=\"a\", ^itn k) -> Tensor"',
        "f(Tensor self,\n      ^itn k) -> Tensor",
        ">-\n    f(Tensor self,\n    ^itn k) -> Tensor",
        "| # f(Tensor self, itn\n    f(Tensor self,\n      ^itn k) -> Tensor",
        "&f f(Tensor self, ^itn k) -> Tensor",
    ],
)
def test_places_inside_quoted_and_folded_signatures(workspace, func):
    workspace.expect_errors(
        f"- func: {func}\n  kernel: toy/rank\n", "unknown type 'itn'; did you mean 'int'?"
    )


@pytest.mark.parametrize(("start", "newline"), [("", "\r\n"), ("", "\r"), ("\ufeff", "\n")])
def test_places_with_other_line_ends_and_a_byte_order_mark(workspace, start, newline):
    text = "- ^cup: [all]\n  func: f(^Tensr self) -> Tensor\n  kernel: toy/unary\n"
    workspace.expect_errors(
        start + text.replace("\n", newline),
        "unknown key 'cup'; did you mean 'cpu'?",
        "unknown type 'Tensr'; did you mean 'Tensor'?",
    )


def test_a_mistake_under_an_anchor_is_reported_once(workspace):
    workspace.expect_errors(
        f"{UNARY}  cpu: &some [^boool]\n  cuda: *some\n",
        "unknown dtype 'boool'; did you mean 'bool'?",
    )


def test_an_error_shows_its_line_with_a_caret(workspace):
    workspace.write(f"{UNARY}  cpu: [boool]\n")
    assert workspace.run("check")[2].splitlines()[1:] == ["      cpu: [boool]", "            ^"]


@pytest.mark.parametrize(("encoding", "line"), [("latin-1", 3), ("utf-16", 1)])
def test_another_encoding(workspace, encoding, line):
    workspace.write(f"{UNARY}  doc: café\n".encode(encoding))
    assert workspace.errors() == [
        f"{workspace.registry}:{line}:1: error: the file is not UTF-8; save it as UTF-8"
    ]


def test_a_missing_file(workspace):
    assert workspace.errors() == [
        f"{workspace.registry}:1:1: error: cannot read the file: No such file or directory"
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("specialised_on: ^sise", "unknown specialisation 'sise'; did you mean 'size'?"),
        ("uses: [^lib/cpy]", "unknown family 'lib/cpy'; did you mean 'lib/copy'?"),
        ("sources: {^cup: [a.c]}", "unknown key 'cup'; did you mean 'cpu'?"),
        ("kernels: {^a: {}}", "kernel 'a' has no 'signature'"),
        (
            "kernels: {^a.b: {signature: (Tensor x) -> ()}}",
            "kernel name 'a.b' must be letters, digits and underscores",
        ),
        (
            "kernels: {a: {signature: ^b(Tensor x) -> ()}}",
            "a kernel's signature has no name, and starts at its '('",
        ),
        (
            "kernels: {a: {signature: (^Tensr x) -> ()}}",
            "unknown type 'Tensr'; did you mean 'Tensor'?",
        ),
        (
            "kernels: {a: {signature: (Tensor x) -> (), kinds: [^floats]}}",
            "unknown kind 'floats'; did you mean 'float'?",
        ),
        (
            "kernels: {^clone: {signature: (Tensor x) -> ()}}",
            "kernel name 'clone' is taken by 'copy/clone'",
        ),
    ],
)
def test_a_bad_kernels_file(workspace, text, message):
    workspace.write("[]")
    workspace.expect_errors(text, message, path=workspace.kernels)
