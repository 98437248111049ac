"""The `qt` module: PySide6, changed to behave as Slicer's binding, PythonQt, does.

The classes are changed in place, so that objects which Qt itself makes (a table's header, the
widgets of a .ui file) behave alike. The whole process therefore speaks PythonQt, the viewer too.
"""

import functools
import importlib
import os
import sys
from collections.abc import Callable
from types import MethodType, ModuleType
from typing import Any
from weakref import WeakValueDictionary

# PythonQt's enums are integers. PySide6 reads this switch once, when it is first imported.
os.environ["PYSIDE6_OPTION_PYTHON_ENUM"] = "3"

qt: Any = ModuleType("qt", __doc__)
for _part in ("QtCore", "QtGui", "QtWidgets", "QtUiTools"):
    _module = importlib.import_module(f"PySide6.{_part}")
    vars(qt).update({name: getattr(_module, name) for name in dir(_module) if name[0] == "Q"})
_core = importlib.import_module("PySide6.QtCore")
qt.Signal, qt.Slot = _core.Signal, _core.Slot

# Properties in Qt 6 that are plain methods in Qt 5.
METHODS_IN_QT5 = {"contentsMargins"}


class _Property:
    """A Qt property as an attribute that hides the getter of the same name."""

    def __init__(self, owner: Any, name: str) -> None:
        self.name, self.getter = name, getattr(owner, name, None)

    def __get__(self, instance: Any, owner: Any) -> Any:
        if instance is None:
            return self.getter or self
        if hasattr(self.getter, "__objclass__"):  # a method, not a static function or a signal
            return _as_variant(self.getter(instance))  # type: ignore[misc]
        return instance.property(self.name)

    def __set__(self, instance: Any, value: Any) -> None:
        if not instance.setProperty(self.name, value):
            raise AttributeError(
                f"Property '{self.name}' of {instance.className()} cannot be set to {value!r}"
            )


def _as_variant(value: Any) -> Any:
    return tuple(map(_as_variant, value)) if isinstance(value, list) else value


def _returning_variant(getter: Callable[..., Any]) -> Callable[..., Any]:
    return lambda self, *arguments: _as_variant(getter(self, *arguments))


def _returning_answer(ask: Callable[..., Any]) -> Any:
    """PySide6 pairs a dialog's answer with the chosen filter, or with whether it was accepted."""
    return staticmethod(lambda *arguments: _as_variant(ask(*arguments)[0]))


def _set_attribute(self: Any, name: str, value: Any) -> None:
    stock = type(self).__module__.startswith("PySide6")
    named_child = isinstance(value, qt.QObject) and value.objectName == name
    if stock and not named_child and not hasattr(type(self), name):
        raise AttributeError(f"'{name}' does not exist on {self.className()}")
    qt.QObject.__base__.__setattr__(self, name, value)


def _connecting_by_signature(look_up: Callable[[Any, str], Any]) -> Callable[[Any, str], Any]:
    """`button.connect("clicked()", f)`. PySide6 answers for these two names before any class."""

    def get_attribute(self: Any, name: str) -> Any:
        if name not in ("connect", "disconnect"):
            return look_up(self, name)

        def by_signature(signal: Any, *rest: Any) -> Any:
            if not isinstance(signal, str):  # PySide6's own form, which QTimer.singleShot uses
                return look_up(self, name)(signal, *rest)
            return getattr(look_up(self, signal.partition("(")[0]), name)(*rest)

        return by_signature

    return get_attribute


def _object_members(cls: Any) -> dict[str, Any]:
    meta = cls.staticMetaObject
    names = [meta.property(index).name() for index in range(meta.propertyCount())]
    members: dict[str, Any] = {
        name: _Property(cls, name)
        for index, name in enumerate(names)
        if (index >= meta.propertyOffset() or name in vars(cls)) and name not in METHODS_IN_QT5
    }
    return members | {
        "__setattr__": _set_attribute,
        "__getattribute__": _connecting_by_signature(cls.__getattribute__),
    }


_connect, _disconnect = _core.SignalInstance.connect, _core.SignalInstance.disconnect
_keepers: WeakValueDictionary[Any, Callable[[], Any]] = WeakValueDictionary()


def _connect_signal(signal: Any, slot: Any, *options: Any) -> bool:
    if isinstance(slot, functools.partial):
        raise TypeError("PythonQt never calls a functools.partial: connect a lambda or a method")
    if isinstance(slot, MethodType):
        # PySide6 holds a method's object weakly but a function strongly, so an idle function
        # keeps the object alive for as long as the connection lasts.
        _connect(signal, _keepers.setdefault(slot, lambda: slot))
    return bool(_connect(signal, slot, *options))


def _disconnect_signal(signal: Any, *slot: Any) -> bool:
    if slot and isinstance(slot[0], MethodType) and slot[0] in _keepers:
        _disconnect(signal, _keepers[slot[0]])
    return bool(_disconnect(signal, *slot))


def _adapt() -> None:
    classes = [c for c in vars(qt).values() if isinstance(c, type) and issubclass(c, qt.QObject)]
    # Every original is read before any is replaced, since classes inherit them from each other.
    for cls, members in [(cls, _object_members(cls)) for cls in classes]:
        for name, member in members.items():
            setattr(cls, name, member)
    for cls, name in (
        (qt.QComboBox, "itemData"),
        (qt.QListWidgetItem, "data"),
        (qt.QTableWidgetItem, "data"),
        (qt.QTreeWidgetItem, "data"),
        (qt.QAction, "data"),
        (qt.QObject, "property"),
        (qt.QSettings, "value"),
    ):
        setattr(cls, name, _returning_variant(getattr(cls, name)))
    for cls, names in (
        (qt.QFileDialog, ("getOpenFileName", "getOpenFileNames", "getSaveFileName")),
        (qt.QInputDialog, ("getText", "getInt", "getDouble", "getItem")),
    ):
        for name in names:
            setattr(cls, name, _returning_answer(getattr(cls, name)))
    _core.SignalInstance.connect = _connect_signal
    _core.SignalInstance.disconnect = _disconnect_signal
    # PySide6 warns at every exec_, which is the spelling of Slicer's own code.
    qt.QDialog.exec_ = lambda self: self.exec()
    qt.QObject.className = lambda self: self.metaObject().className()
    qt.QObject.name = vars(qt.QObject)["objectName"]


_adapt()
sys.modules["qt"] = qt
