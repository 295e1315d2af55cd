"""What a user does on the Lattice page."""

from PySide6.QtCore import QPoint, Qt

from gui.panels.lattice.opening import EXAMPLES

LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier
INSTRUMENTS = EXAMPLES / "instruments.cxt"


def open_lattice(user, path=INSTRUMENTS):
    user.drop(path)
    user.settle()
    return user.window.pages["lattice"]


def place_of(canvas, node):
    return canvas.on_screen(node).toPoint()


def label_of(canvas, name):
    """The label that holds the name, and its middle on the screen."""
    diagram = canvas.diagram
    for label, box in zip(diagram.labels, diagram.label_boxes, strict=True):
        if name in map(" ".join, label.plates):
            return label, canvas.to_screen(*(box[:2] + box[2:]) / 2).toPoint()
    raise AssertionError(f"no label says {name}")


def drag(user, canvas, start, dx, dy, modifier=PLAIN):
    user.qtbot.mousePress(canvas, LEFT, modifier, start)
    for share in (0.5, 1):
        user.qtbot.mouseMove(canvas, start + QPoint(dx, dy) * share)
        canvas.repaint()
    user.qtbot.mouseRelease(canvas, LEFT, modifier, start + QPoint(dx, dy))


def click_cell(user, table, row, column, *, twice=False):
    index = table.model().index(row, column)
    table.scrollTo(index)
    where = table.visualRect(index).center()
    user.qtbot.mouseClick(table.viewport(), LEFT, PLAIN, where)
    if twice:
        user.qtbot.mouseDClick(table.viewport(), LEFT, PLAIN, where)
        user.settle()
