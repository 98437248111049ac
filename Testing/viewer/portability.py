"""Finds source that runs in the viewer but would fail in desktop Slicer."""

import ast
import re

THREADS = "a Python thread starves while the desktop's interface is idle"
VIEWER_ONLY = "exists only in the viewer"
DESKTOP_ONLY = "exists only on the desktop, so no test runs it"
IMPORTS = {
    "threading": THREADS,
    "multiprocessing": THREADS,
    "concurrent": THREADS,
    "PySide6": VIEWER_ONLY,
    "shiboken6": VIEWER_ONLY,
    "ssmkit.viewer": VIEWER_ONLY,
    "ctk": DESKTOP_ONLY,
    "sitkUtils": DESKTOP_ONLY,
    "slicer.parameterNodeWrapper": DESKTOP_ONLY,
}
THREAD_CLASSES = {"qt.QThread", "qt.QThreadPool", "qt.QRunnable"}
NOT_CLASSES = {"Signal", "Slot"}


def habits(tree):
    """(line, reason) for each construct that PythonQt treats differently."""
    for node in ast.walk(tree):
        match node:
            case ast.Import() | ast.ImportFrom():
                yield from _imports(node)
            case ast.Attribute() if ast.unparse(node) in THREAD_CLASSES:
                yield node.lineno, THREADS
            case ast.Attribute(value=ast.Call(func=ast.Name(id="super")), attr=name) if re.search(
                r"^event(Filter)?$|Event$|[sS]izeHint$|^(setVisible|accept|reject|done)$", name
            ):
                yield node.lineno, f"super().{name} fails: name the Qt class, and pass self"
            case ast.Call(func=ast.Attribute(attr="connect" | "singleShot"), args=[*_, slot]) if (
                re.match(r"(functools\.)?partial\(", ast.unparse(slot))
            ):
                yield node.lineno, "a functools.partial is never called as a slot"
            case ast.Call(func=ast.Attribute(value=ast.Name(id="qt")), keywords=[_, *_]):
                yield node.lineno, "pass a Qt constructor no keywords: use the setters"
            case ast.withitem(
                context_expr=ast.Call(func=ast.Attribute(value=ast.Name(id="qt"))) as call
            ):
                yield call.lineno, "only PySide6 makes Qt objects context managers"


def _imports(node):
    prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
    if prefix == "qt.":
        yield node.lineno, "write qt.Name, so that the name can be checked"
    for alias in node.names:
        for banned, reason in IMPORTS.items():
            if f"{prefix}{alias.name}.".startswith(f"{banned}."):
                yield node.lineno, f"{banned}: {reason}"


def own_names(trees):
    """The methods and attributes that the sources define themselves."""
    nodes = [node for tree in trees for node in ast.walk(tree)]
    return {node.name for node in nodes if isinstance(node, ast.FunctionDef)} | {
        node.attr
        for node in nodes
        if isinstance(node, ast.Attribute)
        and isinstance(node.ctx, ast.Store)
        and ast.unparse(node.value) == "self"
    }


def viewer_only_members(qt, desktop):
    """Members of PySide6's classes that no PythonQt class has.

    The type of `x` in `x.name` is unknown, so only camelCase names are taken to be Qt's.
    """
    ours = {name for cls in desktop if hasattr(qt, cls) for name in dir(getattr(qt, cls))}
    theirs = {name for names in desktop.values() for name in names}
    return {name for name in ours - theirs if re.match(r"[a-z]+[A-Z]", name)}


def missing_names(tree, desktop, members):
    """(line, reason) for each name that `desktop`, PythonQt's names by class, lacks."""
    for node in ast.walk(tree):
        if not isinstance(node, ast.Attribute):
            continue
        match ast.unparse(node).split("."):
            case ["qt", cls] if cls.isidentifier():
                known = cls in desktop or cls in NOT_CLASSES
            case ["qt", cls, member] if cls in desktop and member.isidentifier():
                known = member in desktop[cls] or member == "__init__"
            case ["qt", cls, enum, _] if cls in desktop and enum.isidentifier():
                known = False  # Qt 6's scoped spelling of an enum's value
            case ["event", "position" | "scenePosition"]:
                known = False  # Qt 5 has these too, but not on a mouse event
            case _:
                known = node.attr not in members
        if not known:
            yield node.lineno, f"{ast.unparse(node)} is not in PythonQt on Qt 5.15"
