"""Function features in a CSV file: a row a function, a column a feature."""

from fca.advisor.bbob import BBOB_FEATURES
from fca.advisor.features import UNKNOWN_WORDS, Feature, FeatureTable, Value, plain_word
from fca.advisor.knowledge import DIMENSION
from fca.advisor.performance.table import parse_function
from solver.runtime.files import AnyPath
from solver.runtime.numbers import number_readings
from solver.runtime.tables import Table, read_table

MAX_FEATURES = 1000
MAX_LEVELS = 1000
# Words with an evident order; any others follow these, alphabetically.
_ORDER = ("none", "no", "very low", "weak", "low", "small", "medium", "large", "high", "strong")


def read_features(path: AnyPath) -> FeatureTable:
    table = read_table(path)
    key = table.find_column("function", "function id", "fid", "f", "instance")
    if key is None:
        raise table.error('needs a header with a column "function", and one for each feature', 0)
    skipped = {key, table.find_column("name", "function name")}
    columns = [at for at in range(table.width) if at not in skipped and table.rows[0][at]]
    if not 0 < len(columns) <= MAX_FEATURES or len(table.rows) < 2:
        raise table.error(f"needs from 1 to {MAX_FEATURES:,} features, and a row a function", 0)
    values: dict[str, dict[str, Value]] = {}
    for row, cells in enumerate(table.rows[1:], 1):
        function = str(parse_function(cells[key]))
        if not function or function in values:
            raise table.error("each row needs a function of its own", row)
        values[function] = {}
    features: dict[str, Feature] = {DIMENSION.name: DIMENSION}
    for column in columns:
        feature, known = _column(table, column)
        if features.setdefault(feature.name, feature) is not feature:
            raise table.error(f"there is already a feature {feature.name!r}", 0)
        for row, stated in enumerate(values.values(), 1):
            if row in known:
                stated[feature.name] = known[row]
    return FeatureTable(tuple(features.values())[1:], values)


def _column(table: Table, column: int) -> tuple[Feature, dict[int, Value]]:
    name, *cells = (plain_word(row[column]) for row in table.rows)
    name = name.replace(" ", "_")
    words = {row: word for row, word in enumerate(cells, 1) if word not in UNKNOWN_WORDS}
    distinct = set(words.values())
    if 2 * sum(bool(number_readings(word)) for word in distinct) >= len(distinct):
        return Feature(name), {row: table.number(row, column) for row in words}
    for feature in BBOB_FEATURES.features:
        if feature.name == name and distinct <= set(feature.levels):
            return feature, {**words}
    if len(distinct) > MAX_LEVELS:
        raise table.error(f"{name} has more than {MAX_LEVELS:,} different levels", 0)
    levels = [word for word in _ORDER if word in distinct] + sorted(distinct - set(_ORDER))
    return Feature(name, tuple(levels)), {**words}
