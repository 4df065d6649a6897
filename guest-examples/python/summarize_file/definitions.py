"""Outlines of source code."""

import io
import re
import tokenize
from collections.abc import Iterator
from typing import Any

OTHER_SUFFIXES = (".c", ".cpp", ".cs", ".go", ".h", ".java", ".js", ".jsx", ".kt", ".rb", ".rs", ".ts", ".tsx")
IMPORT = re.compile(r"(?:import|from)\s+([\w.]+)")
DEFINITION = re.compile(
    r"\s*(?:(?:pub(?:\(\w+\))?|export|default|async|unsafe|public|private|abstract|static|final)\s+)*"
    r"(class|def|enum|fn|fun|func|function|interface|mod|module|struct|trait|type)\s+(?:\([^)]*\)\s*)?(\w+)"
)


def python(text: str) -> dict[str, Any]:
    """Reads tokens, since a syntax tree of a large or deeply nested file would exhaust the call's memory or stack."""
    imports = set()
    found = []
    # The classes and functions around a statement, each with its column.
    around: list[tuple[int, str, str]] = []
    try:
        for first in _statements(text):
            line, column = first.start
            around = [each for each in around if each[0] < column]
            if imported := IMPORT.match(first.line):
                imports.add(imported[1])
            elif first.string in ("async", "class", "def") and (defined := DEFINITION.match(first.line)):
                is_local = any(kind == "def" for _, kind, _ in around)
                around.append((column, defined[1], defined[2]))
                if not is_local:
                    found.append({"line": line, "kind": defined[1], "name": ".".join(name for *_, name in around)})
    except (SyntaxError, tokenize.TokenError):
        return by_keyword(text)
    return {"imports": sorted(imports), "definitions": found}


def _statements(text: str) -> Iterator[tokenize.TokenInfo]:
    """The first token of each logical line."""
    is_first = True
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        if token.type not in (tokenize.COMMENT, tokenize.NL, tokenize.INDENT, tokenize.DEDENT):
            if is_first:
                yield token
            is_first = token.type == tokenize.NEWLINE


def by_keyword(text: str) -> dict[str, Any]:
    """Finds the definitions that start with a keyword, so not the functions of C or Java."""
    matches = ((number, DEFINITION.match(line)) for number, line in enumerate(text.split("\n"), 1))
    return {"definitions": [{"line": number, "kind": found[1], "name": found[2]} for number, found in matches if found]}
