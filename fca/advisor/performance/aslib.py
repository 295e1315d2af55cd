"""Reading an ASlib scenario: description.txt and its ARFF files."""

import csv
import math
import posixpath
import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from fca.advisor.features import Feature, FeatureTable
from fca.advisor.performance.notes import Note
from fca.advisor.performance.sources import FileSet
from solver.experiments.performance import MAX_CELLS, PerformanceTable, Sense
from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath, read_text
from solver.tables.reading import Table

RUNS_FILE = "algorithm_runs.arff"
_ATTRIBUTE = re.compile(r"""@attribute\s+(?:'([^']*)'|"([^"]*)"|(\S+))""", re.IGNORECASE)


@dataclass
class _Arff:
    file: str
    names: list[str]
    rows: list[tuple[int, list[str]]]

    def column(self, name: str) -> int:
        names = [each.lower() for each in self.names]
        if name.lower() not in names:
            raise InputError(f'has no attribute "{name}"', self.file)
        return names.index(name.lower())

    def number(self, cell: str, line: int) -> float:
        try:
            if cell == "?" or math.isfinite(float(cell)):
                return math.nan if cell == "?" else float(cell)
        except ValueError:
            pass
        raise InputError(f'"{cell[:40]}" is not a finite number or ?', self.file, line)

    def by_instance(self, instances: dict[str, int], names: list[str]) -> np.ndarray:
        """(instances, names) from each instance's first repetition; NaN where there is none."""
        _check_size(len(instances), len(names), self.file)
        values = np.full((len(instances), len(names)), np.nan)
        key, columns = self.column("instance_id"), [self.column(name) for name in names]
        for line, cells in reversed(self.rows):
            if cells[key] in instances:
                values[instances[cells[key]]] = [self.number(cells[at], line) for at in columns]
        return values


def parse_scenario(
    source: FileSet, runs_file: str, notes: list[Note]
) -> tuple[PerformanceTable, FeatureTable]:
    def arff(name: str) -> _Arff | None:
        found = source.beside(runs_file, name)
        return _read_arff(source.text(found), source.label(found)) if found else None

    described = source.beside(runs_file, "description.txt")
    feature_values = arff("feature_values.arff")
    if not described or not feature_values:
        missing = "feature_values.arff" if described else "description.txt"
        raise InputError(f"the scenario has no {missing} beside it", source.label(runs_file))
    description = _read_description(source.text(described), source.label(described))
    runs = _read_arff(source.text(runs_file), source.label(runs_file))
    algorithms, instances, columns = _results(runs, description, notes)

    provided = description.features or feature_values.names[2:]
    features = feature_values.by_instance(instances, provided)
    costs, folds = {}, {}
    if step_costs := arff("feature_costs.arff"):
        steps = description.steps or step_costs.names[2:]
        totals = np.nansum(step_costs.by_instance(instances, steps), axis=1)
        costs = dict(zip(instances, totals.tolist(), strict=True))
    if splits := arff("cv.arff"):
        for instance, [fold] in zip(
            instances, splits.by_instance(instances, ["fold"]), strict=True
        ):
            if not 1 <= fold <= len(instances):
                raise InputError(f"gives no fold for the instance {instance}", splits.file)
            folds[instance] = int(fold)
    table = PerformanceTable.of_runs(
        algorithms,
        instances,
        columns,
        sense=description.sense,
        unit="seconds" if description.sense == "runtime" else description.measure,
        cutoff=description.cutoff,
        name=description.name or posixpath.basename(posixpath.dirname(source.label(runs_file))),
        folds=folds,
        feature_costs=costs,
    )
    return table, FeatureTable.of_numbers([*map(Feature, provided)], instances, features)


@dataclass
class _Description:
    name: str
    measure: str
    sense: Sense
    cutoff: float
    steps: list[str]
    features: list[str]


def _read_description(text: str, file: str) -> _Description:
    import yaml

    def words(value: Any) -> list[str]:
        values = value if isinstance(value, list) else [value]
        return [each for each in values if isinstance(each, str)]

    try:
        # BaseLoader builds only strings, lists and dictionaries.
        fields = yaml.load(text, yaml.BaseLoader)
        sense: Sense = "runtime"
        if words(fields.get("performance_type", "runtime"))[:1] != ["runtime"]:
            sense = "max" if words(fields["maximize"])[0].lower() in ("true", "yes") else "min"
        cutoff = float(fields["algorithm_cutoff_time"]) if sense == "runtime" else 0
        steps = list(dict.fromkeys(words(fields.get("default_steps"))))
        # Steps that describe algorithms, not instances, are listed among the default ones too.
        of_algorithms = fields.get("algorithm_feature_steps") or ()
        steps = [step for step in steps if step not in of_algorithms]
        provided = [words(fields["feature_steps"][step]["provides"]) for step in steps]
        measure = words(fields.get("performance_measures", "runtime"))[0]
    except yaml.YAMLError as error:
        line = getattr(getattr(error, "problem_mark", None), "line", -1) + 1
        raise InputError("is not valid YAML", file, line) from error
    except KeyError as error:
        raise InputError(f"does not state {error}", file) from error
    except (TypeError, ValueError, AttributeError, IndexError, RecursionError) as error:
        raise InputError(f"is not an ASlib description: {error}", file) from error
    if sense == "runtime" and not 0 < cutoff < math.inf:
        raise InputError("algorithm_cutoff_time must be a positive number", file)
    features = list(dict.fromkeys(name for names in provided for name in names))
    name = "".join(words(fields.get("scenario_id")))
    return _Description(name, measure, sense, cutoff, steps, features)


def _results(
    runs: _Arff, description: _Description, notes: list[Note]
) -> tuple[tuple[str, ...], dict[str, int], list[np.ndarray]]:
    """Of several repetitions, the median one counts."""
    columns = [runs.column(name) for name in ("instance_id", "algorithm", "runstatus")]
    measure = runs.column(description.measure)
    timed = description.sense == "runtime"
    algorithms: dict[str, int] = {}
    instances: dict[str, int] = {}
    repetitions: dict[tuple[int, int], list[tuple[bool, float]]] = defaultdict(list)
    for line, cells in runs.rows:
        instance, algorithm, status = (cells[column] for column in columns)
        value, failed = runs.number(cells[measure], line), status.lower() != "ok"
        if not failed and not value >= (0 if timed else -math.inf):
            notes.append(Note(runs.file, f"line {line}", "the run is ok but has no result"))
            continue
        if not timed:
            # A run that was stopped at the time limit still has the quality that it had reached.
            failed = math.isnan(value) or status.lower() not in ("ok", "timeout")
        elif not failed and value > description.cutoff:
            cause = "the run is ok but took longer than the cutoff; it counts as failed"
            notes.append(Note(runs.file, f"line {line}", cause, False))
            failed = True
        row = algorithms.setdefault(algorithm, len(algorithms))
        column = instances.setdefault(instance, len(instances))
        repetitions[row, column].append((failed, description.cutoff if failed else value))
    if not repetitions:
        raise InputError("has no runs", runs.file)
    _check_size(len(algorithms), len(instances), runs.file)
    places = np.array([*repetitions]).T
    failures, values = np.array([sorted(each)[len(each) // 2] for each in repetitions.values()]).T
    for algorithm, absent in zip(algorithms, len(instances) - np.bincount(places[0]), strict=True):
        if absent:
            cause = f"{algorithm} has no run on {absent} of the {len(instances)} instances"
            notes.append(Note(runs.file, "", cause, False))
    return tuple(algorithms), instances, [*places, values, failures == 0]


def read_feature_values(path: AnyPath) -> Table:
    """A scenario's feature_values.arff, as a table."""
    arff = _read_arff(read_text(path), str(path))
    lines = [1, *(line for line, _ in arff.rows)]
    return Table([arff.names, *(cells for _, cells in arff.rows)], lines, file=path)


def _check_size(rows: int, columns: int, file: str) -> None:
    if rows * columns > MAX_CELLS:
        raise InputError(f"has more cells than the limit of {MAX_CELLS:,}", file)


def _read_arff(text: str, file: str) -> _Arff:
    arff = _Arff(file, [], [])
    numbered = enumerate(map(str.strip, text.split("\n")), 1)
    lines = ((number, line) for number, line in numbered if line and line[0] != "%")
    for _, line in lines:
        if attribute := _ATTRIBUTE.match(line):
            arff.names.append(next(filter(None, attribute.groups()), ""))
        elif line.lower() == "@data":
            break
    else:
        raise InputError("has no @DATA line, so it is not a complete ARFF file", file)
    for number, line in lines:
        cells = line.split(",")
        if "'" in line or '"' in line:
            quote = min("'\"", key=lambda mark: (line + mark).index(mark))
            try:
                cells = next(csv.reader([line], quotechar=quote, skipinitialspace=True))
            except csv.Error as error:
                raise InputError(str(error), file, number) from error
        if len(cells) != len(arff.names):
            cause = f"has {len(cells)} values where the header promises {len(arff.names)}"
            raise InputError(cause, file, number)
        arff.rows.append((number, [cell.strip() for cell in cells]))
    return arff
