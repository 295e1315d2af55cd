"""What the diagram shows: the iceberg threshold, the attributes and the style."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider, QWidget

from fca.diagram.options import LOWER_LABELS, NODE_PERCENTS, TEXT_PERCENTS
from fca.diagram.text import FONTS
from gui.memory import Field, change_signal, set_field
from gui.panels.lattice.attribute_tree import AttributeTree
from gui.panels.lattice.workbench import Workbench
from gui.widgets.controls import Dropdown, button, check_box, text_field, whole_number
from gui.widgets.layout import column, form, holder, row
from gui.widgets.text import label, tip

_ICEBERG = "The iceberg: show only the concepts with at least this many objects"


class ViewPanel(QWidget):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setTracking(False)
        self.slider.setToolTip(tip(_ICEBERG))
        self.support = whole_number(0, 0, 0, _ICEBERG)
        self.share = label(role="muted")
        self.below = Dropdown(
            {wording: kind for kind, wording in LOWER_LABELS.items()},
            "What stands under the nodes. Automatic gives names, and counts in an iceberg. "
            "Stability is the chance that a concept survives when objects are dropped at random.",
        )
        self.above = check_box("Attributes", "Name the attributes above the nodes")
        self.text_size = whole_number(100, *TEXT_PERCENTS, "The size of the labels' text", "{}%")
        shortening = "A label with more names ends in a count"
        self.most_names = whole_number(8, 1, 1000, shortening, "≤ {} names")
        self.narrowing = text_field(
            "Attributes to show", "Narrow the list; All and None then act on it"
        )
        self.typeface = Dropdown({name.title(): name for name in FONTS}, "The labels' font")
        self.node_size = whole_number(100, *NODE_PERCENTS, "The size of the nodes", "{}%")
        for size in (self.text_size, self.node_size):
            size.setSingleStep(10)
        self.black_and_white = check_box("Black and white", "For print, on screen and in exports")
        self.attributes = tree = AttributeTree(bench)
        choosers = [
            button("All", "Show the listed attributes", lambda: tree.show_listed(True), "quiet"),
            button("None", "Hide the listed attributes", lambda: tree.show_listed(False), "quiet"),
        ]
        iceberg = row((self.slider, 1), self.support, self.share)
        text = row((self.typeface, 1), (self.text_size, 1), (self.most_names, 1))
        nodes = row((self.node_size, 1), (self.black_and_white, 1))
        fields = {
            "Least objects": holder(iceberg, _ICEBERG),
            "Labels": holder(row((self.below, 1), self.above), "What the labels say"),
            "Text": holder(text, "The labels' font and size"),
            "Nodes": holder(nodes, "Their size and colour"),
        }
        self.setLayout(
            column(form(fields), row((self.narrowing, 1), *choosers), (tree, 1), spacing=6)
        )
        # By the field of `Style` that each one sets.
        self._style: dict[str, Field] = {
            "attributes": self.above,
            "text_percent": self.text_size,
            "most_names": self.most_names,
            "node_percent": self.node_size,
            "black_and_white": self.black_and_white,
        }
        self._connect()

    def _connect(self) -> None:
        bench = self._bench
        for field in (self.support, self.text_size, self.most_names, self.node_size):
            field.setKeyboardTracking(False)
        for signal in (self.slider.valueChanged, self.support.valueChanged):
            signal.connect(lambda support: bench.set_view(min_support=support, focus=None))
        self.slider.sliderMoved.connect(self._show_support)
        self.below.currentIndexChanged.connect(lambda: bench.set_style(below=self.below.value))
        self.typeface.currentIndexChanged.connect(lambda: bench.set_style(font=self.typeface.value))
        for name, one in self._style.items():
            change_signal(one).connect(lambda value, name=name: bench.set_style(**{name: value}))
        self.narrowing.textChanged.connect(self.attributes.narrow)
        bench.changed.connect(self._follow)

    def _follow(self) -> None:
        document = self._bench.document
        objects, style = len(document.context.objects), document.style
        with QSignalBlocker(self.slider), QSignalBlocker(self.support):
            self.support.setMaximum(objects)
            self.slider.setMaximum(objects)
            self.slider.setPageStep(max(1, objects // 20))
            self.slider.setValue(document.view.min_support)
        self._show_support(self.slider.value())
        self.below.select_silently(style.below)
        self.typeface.select_silently(style.font)
        for name, field in self._style.items():
            with QSignalBlocker(field):
                set_field(field, getattr(style, name))

    def _show_support(self, support: int) -> None:
        with QSignalBlocker(self.support):
            self.support.setValue(support)
        self.share.setText(f"{support / max(1, self.support.maximum()):.0%}")
