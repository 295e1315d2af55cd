"""Figures as a TikZ picture to \\input into a LaTeX document, in that document's fonts."""

from collections.abc import Iterator

from fca.diagram.figure import PLATE_OPACITY, DiagramFigure, Discs, Ovals, Plate, Shape, Strokes

# TeX cannot hold a length past 16,384 points.
_LARGEST = 8000
# Computer Modern and Helvetica are narrower than the face that the plates are cut for.
_TEXT_GROWTH = 1.08
_MATH = {"≤": r"\leq", "≥": r"\geq", "−": "-", "×": r"\times", "≠": r"\neq", "∞": r"\infty"}
_GREEK = "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi"
_GREEK += " mathit{o} pi rho varsigma sigma tau upsilon varphi chi psi omega"
_MATH |= {chr(ord("α") + index): f"\\{name}" for index, name in enumerate(_GREEK.split())}
_ESCAPES = str.maketrans(
    {letter: f"\\{letter}" for letter in "#$%&_{}"}
    | {letter: f"\\ensuremath{{{command}}}" for letter, command in _MATH.items()}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"{\char34}",
        "`": r"\textasciigrave{}",
        "-": "-{}",
    }
)


def to_tikz(figure: DiagramFigure) -> str:
    picture = _Picture(figure)
    body = [line for shape in figure.shapes for line in picture.shape(shape)]
    left, top, width, height = figure.bounds
    corners = f"{picture.point(left, top)} rectangle {picture.point(left + width, top + height)}"
    return "\n".join(
        [
            r"% Needs \usepackage{tikz}. To fit a column: \resizebox{\linewidth}{!}{\input{...}}",
            r"\begin{tikzpicture}[x=1bp, y=-1bp, every node/.style={anchor=base, inner sep=0}]%",
            *(
                rf"\definecolor{{{name}}}{{HTML}}{{{colour[1:].upper()}}}"
                for colour, name in picture.colours.items()
            ),
            rf"\useasboundingbox {corners};",
            *body,
            "\\end{tikzpicture}%\n",
        ]
    )


class _Picture:
    def __init__(self, figure: DiagramFigure) -> None:
        self.left, self.top, *size = figure.bounds
        self.scale = min(1.0, _LARGEST / max(size))
        self.family = r"\rmfamily" if figure.font == "serif" else r"\sffamily"
        self.colours: dict[str, str] = {}

    def point(self, x: float, y: float) -> str:
        return f"({(x - self.left) * self.scale:.2f},{(y - self.top) * self.scale:.2f})"

    def length(self, length: float) -> str:
        return f"{length * self.scale:.4g}bp"

    def colour(self, colour: str) -> str:
        return self.colours.setdefault(colour, f"lattice{len(self.colours)}")

    def shape(self, shape: Shape) -> Iterator[str]:
        if isinstance(shape, Strokes):
            return self._strokes(shape)
        if isinstance(shape, Ovals):
            return self._ovals(shape)
        return self._discs(shape) if isinstance(shape, Discs) else self._plate(shape)

    def _strokes(self, strokes: Strokes) -> Iterator[str]:
        colour, width = self.colour(strokes.colour), self.length(strokes.width)
        yield rf"\begin{{scope}}[draw={colour}, line width={width}]"
        for x0, y0, x1, y1 in strokes.lines.tolist():
            yield rf"\draw {self.point(x0, y0)} -- {self.point(x1, y1)};"
        yield r"\end{scope}"

    def _discs(self, discs: Discs) -> Iterator[str]:
        colour, width = self.colour(discs.outline), self.length(discs.width)
        lower, upper = self.colour(discs.lower_fill), self.colour(discs.upper_fill)
        radius = self.length(discs.radius)
        yield rf"\begin{{scope}}[draw={colour}, line width={width}]"
        for x, y in discs.centres.tolist():
            yield rf"\draw[fill={lower}] {self.point(x, y)} circle ({radius});"
            if upper != lower:
                start = self.point(x + discs.radius, y)
                yield rf"\draw[fill={upper}] {start} arc (0:180:{radius});"
        yield r"\end{scope}"

    def _ovals(self, ovals: Ovals) -> Iterator[str]:
        look = f"draw={self.colour(ovals.outline)}, fill={self.colour(ovals.fill)}"
        look += f", line width={self.length(ovals.width)}"
        radii = " and ".join(map(self.length, ovals.radii))
        for x, y in ovals.centres.tolist():
            yield rf"\draw[{look}] {self.point(x, y)} ellipse ({radii});"

    def _plate(self, plate: Plate) -> Iterator[str]:
        left, top, width, height = plate.box
        corners = f"{self.point(left, top)} rectangle {self.point(left + width, top + height)}"
        rounded = f"rounded corners={self.length(plate.corner)}"
        yield rf"\fill[{self.colour(plate.fill)}, opacity={PLATE_OPACITY}, {rounded}] {corners};"
        # Scaled from 10 points, since TeX's own fonts come in only a few sizes.
        scale = f"scale={plate.text_size * self.scale * _TEXT_GROWTH / 10:.4f}"
        font = r"\fontsize{10}{12}" + self.family + (r"\slshape" if plate.italic else "")
        for baseline, line in plate.lines:
            place = self.point(plate.middle, baseline)
            options = f"text={self.colour(plate.colour)}, {scale}, font={font}"
            yield rf"\node[{options}] at {place} {{{line.translate(_ESCAPES)}}};"
