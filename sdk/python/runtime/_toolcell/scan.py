"""Reads from one module's syntax tree what it imports, and the environment variables and patterns that it names."""

import ast
import re
import sys
from dataclasses import dataclass

IS_SCRIPT = "__name__ == '__main__'"
NEVER_TRUE = ("TYPE_CHECKING", "typing.TYPE_CHECKING", IS_SCRIPT)
ABOUT_THE_PLATFORM = ("platform", "version_info", "os.name")
CATCHES_IMPORT_ERRORS = ("ImportError", "ModuleNotFoundError", "Exception")
VARIABLE_READERS = ("getenv", "environ.get", "environ.pop", "environ.setdefault")


@dataclass(frozen=True)
class Import:
    module: str
    """With leading dots if it is relative."""
    names: list[str]
    line: int
    is_optional: bool
    is_deferred: bool
    """It is inside a function."""


class Scan(ast.NodeVisitor):
    def __init__(self, tree: ast.Module) -> None:
        self.imports: list[Import] = []
        self.variables: set[str] = set()
        self.attributes: set[str] = set()
        self.patterns: list[tuple[str, int]] = []
        self.is_async = False
        self._is_optional = False
        self._is_deferred = False
        self.visit(tree)

    def visit_Import(self, node: ast.Import) -> None:
        self.imports += [
            Import(alias.name, [], node.lineno, self._is_optional, self._is_deferred) for alias in node.names
        ]

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        names = [alias.name for alias in node.names if alias.name != "*"]
        module = "." * node.level + (node.module or "")
        self.imports.append(Import(module, names, node.lineno, self._is_optional, self._is_deferred))

    def visit_If(self, node: ast.If) -> None:
        test = ast.unparse(node.test)
        branches = node.orelse if test in NEVER_TRUE else node.body + node.orelse
        self._visit_all([node.test, *branches], any(word in test for word in ABOUT_THE_PLATFORM))

    def visit_Try(self, node: ast.Try) -> None:
        caught = " ".join(ast.unparse(handler.type) if handler.type else "Exception" for handler in node.handlers)
        is_optional = any(name in caught for name in CATCHES_IMPORT_ERRORS)
        self._visit_all([*node.body, *node.handlers, *node.orelse], is_optional)
        self._visit_all([*node.finalbody], False)

    def visit_With(self, node: ast.With) -> None:
        managers = " ".join(map(ast.unparse, node.items))
        is_optional = "suppress" in managers and any(name in managers for name in CATCHES_IMPORT_ERRORS)
        self._visit_all([*node.items, *node.body], is_optional)

    def visit_AsyncFunctionDef(self, node: ast.AsyncFunctionDef) -> None:
        self.is_async = True
        self.visit_FunctionDef(node)

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        outer, self._is_deferred = self._is_deferred, True
        self.generic_visit(node)
        self._is_deferred = outer

    def visit_Attribute(self, node: ast.Attribute) -> None:
        self.attributes.add(node.attr)
        self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> None:
        if node.args and _dotted(node.func).endswith(VARIABLE_READERS):
            self._note_variable(node.args[0])
        elif node.args and _dotted(node.func).startswith("re."):
            self._note_pattern(node)
        self.generic_visit(node)

    def visit_Subscript(self, node: ast.Subscript) -> None:
        if isinstance(node.ctx, ast.Load) and _dotted(node.value).endswith("environ"):
            self._note_variable(node.slice)
        self.generic_visit(node)

    def _note_variable(self, name: ast.expr) -> None:
        if isinstance(name, ast.Constant) and isinstance(name.value, str):
            self.variables.add(name.value)

    def _note_pattern(self, call: ast.Call) -> None:
        pattern = call.args[0]
        if isinstance(pattern, ast.Constant) and isinstance(pattern.value, str):
            flags = 0
            for node in ast.walk(call):
                if isinstance(node, ast.Attribute):
                    flags |= re.RegexFlag.__members__.get(node.attr, 0)
            self.patterns.append((pattern.value, flags))

    def _visit_all(self, nodes: list[ast.AST], is_optional: bool) -> None:
        outer = self._is_optional
        self._is_optional = outer or is_optional
        for node in nodes:
            self.visit(node)
        self._is_optional = outer


def is_inert(statement: ast.stmt) -> bool:
    """Whether it does the same whenever it runs. Annotations do not count, since Python evaluates them on demand."""
    match statement:
        case ast.FunctionDef(decorator_list=[], args=args) | ast.AsyncFunctionDef(decorator_list=[], args=args):
            return all(isinstance(default, ast.Constant | None) for default in args.defaults + args.kw_defaults)
        case ast.Expr(value=ast.Constant()) | ast.Assign(targets=[ast.Name()], value=ast.Constant()):
            return True
        case ast.Import(names=names):
            return all(alias.name in sys.modules for alias in names)
        case ast.ImportFrom(module=module, level=0):
            return module in sys.modules
        case ast.If(test=test, orelse=[]):
            return ast.unparse(test) == IS_SCRIPT
    return False


def _dotted(node: ast.expr) -> str:
    if isinstance(node, ast.Attribute):
        return f"{_dotted(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""
