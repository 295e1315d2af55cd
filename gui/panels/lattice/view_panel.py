"""What the diagram shows: the iceberg threshold, the attributes and the style."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider, QWidget

from fca.diagram.options import LOWER_LABELS, NODE_PERCENTS, TEXT_PERCENTS
from fca.diagram.text import FONTS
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
        self.text_size = whole_number(100, *TEXT_PERCENTS, "The size of the labels' text")
        self.text_size.setSuffix("%")
        self.text_size.setSingleStep(10)
        self.most_names = whole_number(8, 1, 1000, "A label with more names ends in a count")
        self.most_names.setPrefix("≤ ")
        self.most_names.setSuffix(" names")
        self.narrowing = text_field(
            "Attributes to show", "Narrow the list; All and None then act on it"
        )
        self.typeface = Dropdown({name.title(): name for name in FONTS}, "The labels' font")
        self.node_size = whole_number(100, *NODE_PERCENTS, "The size of the nodes")
        self.node_size.setSuffix("%")
        self.node_size.setSingleStep(10)
        self.black_and_white = check_box("Black and white", "For print, on screen and in exports")
        self.attributes = tree = AttributeTree(bench)
        choosers = [
            button("All", "Show the listed attributes", lambda: tree.show_listed(True), "quiet"),
            button("None", "Hide the listed attributes", lambda: tree.show_listed(False), "quiet"),
        ]
        fields = {
            "Least objects": (_ICEBERG, row((self.slider, 1), self.support, self.share)),
            "Labels": ("What the labels say", row((self.below, 1), self.above)),
            "Text": (
                "The labels' font and size",
                row((self.typeface, 1), (self.text_size, 1), (self.most_names, 1)),
            ),
            "Nodes": ("Their size and colour", row((self.node_size, 1), (self.black_and_white, 1))),
        }
        holders = {name: holder(layout) for name, (_, layout) in fields.items()}
        for name, (tooltip, _) in fields.items():
            holders[name].setToolTip(tip(tooltip))
        self.setLayout(
            column(
                form(holders), row((self.narrowing, 1), *choosers), (self.attributes, 1), spacing=6
            )
        )
        self._connect()

    def _connect(self) -> None:
        bench = self._bench
        for field in (self.support, self.text_size, self.most_names, self.node_size):
            field.setKeyboardTracking(False)
        for signal in (self.slider.valueChanged, self.support.valueChanged):
            signal.connect(lambda support: bench.set_view(min_support=support, focus=None))
        self.slider.sliderMoved.connect(self._show_support)
        self.below.currentIndexChanged.connect(lambda: bench.set_style(below=self.below.value))
        self.above.toggled.connect(lambda shown: bench.set_style(attributes=shown))
        self.text_size.valueChanged.connect(lambda size: bench.set_style(text_percent=size))
        self.most_names.valueChanged.connect(lambda most: bench.set_style(most_names=most))
        self.typeface.currentIndexChanged.connect(lambda: bench.set_style(font=self.typeface.value))
        self.node_size.valueChanged.connect(lambda size: bench.set_style(node_percent=size))
        self.black_and_white.toggled.connect(lambda on: bench.set_style(black_and_white=on))
        self.narrowing.textChanged.connect(self.attributes.narrow)
        bench.changed.connect(self._follow)

    def _follow(self) -> None:
        document = self._bench.document
        objects, style = len(document.context.objects), document.style
        fields = (
            self.slider,
            self.support,
            self.below,
            self.above,
            self.text_size,
            self.most_names,
            self.typeface,
            self.node_size,
            self.black_and_white,
        )
        blockers = list(map(QSignalBlocker, fields))
        for field in (self.slider, self.support):
            field.setMaximum(objects)
        self.slider.setPageStep(max(1, objects // 20))
        self.slider.setValue(document.view.min_support)
        self._show_support(self.slider.value())
        self.below.select(style.below)
        self.above.setChecked(style.attributes)
        self.text_size.setValue(style.text_percent)
        self.most_names.setValue(style.most_names)
        self.typeface.select(style.font)
        self.node_size.setValue(style.node_percent)
        self.black_and_white.setChecked(style.black_and_white)
        for blocker in blockers:
            blocker.unblock()

    def _show_support(self, support: int) -> None:
        with QSignalBlocker(self.support):
            self.support.setValue(support)
        self.share.setText(f"{support / max(1, self.support.maximum()):.0%}")
