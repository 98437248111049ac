import functools
import gc
import weakref

import pytest

from driving import gui_fixture, qt, slicer

gui = gui_fixture()
pytestmark = pytest.mark.usefixtures("gui")


class Listener:
    def __init__(self, heard):
        self.heard = heard

    def hear(self, *values):
        self.heard.append(values)


@pytest.mark.parametrize(
    ("kind", "name"), [("QSpinBox", "value"), ("QLabel", "width"), ("QComboBox", "count")]
)
def test_a_property_hides_its_getter(kind, name):
    value = getattr(getattr(qt, kind)(), name)
    assert isinstance(value, int)
    with pytest.raises(TypeError):
        value()


def test_assigning_a_property_sets_it():
    box, heard = qt.QSpinBox(), []
    box.valueChanged.connect(lambda value: heard.append(value))
    box.value = 5
    box.enabled = False
    assert (heard, box.text, box.isEnabled()) == ([5], "5", False)
    with pytest.raises(AttributeError):
        box.text = "read only"


def test_objects_that_qt_makes_behave_alike():
    table = qt.QTableWidget(1, 3)
    table.horizontalHeader().stretchLastSection = True
    assert table.horizontalHeader().property("stretchLastSection") is True


def test_only_a_subclass_takes_new_attributes():
    class Own(qt.QLabel):
        pass

    own = Own()
    own.foo = 1
    assert own.foo == 1
    with pytest.raises(AttributeError):
        qt.QLabel().foo = 1


def test_a_partial_is_refused_as_a_slot():
    button = qt.QPushButton()
    with pytest.raises(TypeError, match="partial"):
        button.clicked.connect(functools.partial(print, 7))


def test_signals_connect_and_disconnect_by_signature():
    box, listener = qt.QSpinBox(), Listener([])
    box.connect("valueChanged(int)", listener.hear)
    box.setValue(3)
    box.disconnect("valueChanged(int)", listener.hear)
    box.setValue(4)
    assert listener.heard == [(3,)]


def test_a_check_state_equals_its_enum():
    box, heard = qt.QCheckBox(), []
    box.stateChanged.connect(lambda state: heard.append(state == qt.Qt.Checked))
    box.setChecked(True)
    assert heard == [True]


def test_a_list_as_item_data_comes_back_a_tuple():
    combo, item = qt.QComboBox(), qt.QTableWidgetItem()
    combo.addItem("a", [1, 2])
    item.setData(qt.Qt.UserRole, [1, 2])
    assert combo.itemData(0) == combo.currentData == item.data(qt.Qt.UserRole) == (1, 2)


def test_a_connection_keeps_its_listener_alive_until_it_ends():
    box, heard = qt.QSpinBox(), []
    listener = Listener(heard)
    alive = weakref.ref(listener)
    box.valueChanged.connect(listener.hear)
    del listener
    gc.collect()
    box.setValue(3)
    assert heard == [(3,)]
    box.valueChanged.disconnect(alive().hear)
    gc.collect()
    assert alive() is None


def test_a_ui_file_loads_through_slicer_util(tmp_path):
    path = tmp_path / "panel.ui"
    path.write_text(
        '<ui version="4.0"><widget class="QWidget" name="panel">'
        '<widget class="QSpinBox" name="amount"/></widget></ui>'
    )
    panel = slicer.util.loadUI(str(path))
    slicer.util.childWidgetVariables(panel).amount.value = 4
    assert panel.findChild(qt.QSpinBox).text == "4"


def test_file_dialogs_return_the_answer_alone(gui, tmp_path):
    paths, ask = [tmp_path / "a.nrrd", tmp_path / "b.nrrd"], qt.QFileDialog
    for path in paths:
        path.touch()
    with gui.answering(paths[0], paths, tmp_path, tmp_path / "new.csv", "Cancel"):
        assert ask.getOpenFileName(gui.window) == str(paths[0])
        assert ask.getOpenFileNames(gui.window, "", str(tmp_path)) == tuple(map(str, paths))
        assert ask.getExistingDirectory(gui.window) == str(tmp_path)
        assert ask.getSaveFileName(gui.window) == str(tmp_path / "new.csv")
        assert ask.getOpenFileName(gui.window) == ""


def test_an_input_dialog_returns_the_answer_alone(gui):
    with gui.answering("OK"):
        assert qt.QInputDialog.getInt(gui.window, "Modes", "How many?", 7) == 7


def test_single_shots_and_shortcuts_reach_their_slots(gui):
    listener = Listener([])
    qt.QTimer.singleShot(0, listener.hear)
    qt.QTimer.singleShot(5, listener.hear)
    qt.QTimer.singleShot(5, lambda: listener.hear())
    gui.wait_until(lambda: len(listener.heard) == 3, timeout_s=10)
    shortcut = qt.QShortcut(qt.QKeySequence("Ctrl+J"), gui.window)
    shortcut.connect("activated()", listener.hear)
    gui.key(gui.view("Red"), "Ctrl+J")
    shortcut.enabled = False
    assert len(listener.heard) == 4
