import gzip
import random
import tarfile
import tracemalloc

import numpy as np
import pytest

from fca.advisor.performance import sources
from fca.advisor.performance.importing import import_results, import_whole
from fca.advisor.performance.sheet import read_table
from fca.advisor.studies import read_study
from solver.runtime.errors import InputError
from solver.runtime.progress import Cancelled, Progress
from tests.performance.test_sheet import CLEAN
from tests.performance.writers import (
    DAT,
    ERTS,
    INFO,
    RUNS,
    TDAT,
    as_bytes,
    aslib_files,
    below,
    coco_files,
    erts,
    ioh_files,
    old_ioh_files,
    tarred,
    write,
    zipped,
)


def read_performance(paths):
    return import_whole(paths).table()


def edited(files, name, old, new):
    assert old in files[name]
    return files | {name: files[name].replace(old, new)}


def each_file(change):
    return {name: change(text) for name, text in coco_files().items()}


def without(name):
    return {other: text for other, text in coco_files().items() if other != name}


LAYOUTS = {
    "old COCO": coco_files(),
    "new COCO": coco_files(new=True),
    "IOHprofiler": ioh_files(),
    "Windows": each_file(lambda text: "\ufeff" + text.replace("\n", "\r\n")),
    "backslashes": edited(coco_files(), INFO, "/", "\\"),
    "upper case": edited(coco_files(), INFO, f"{DAT}", DAT.upper()),
    "tabs": each_file(lambda text: text.replace(" ", " \t")),
    "blank lines": each_file(lambda text: "\n" + text.replace("\n", "\n\n")),
    "comments": each_file(lambda text: "# saved by hand\n" + text + "\n# the end\n"),
    "title": edited(coco_files(), INFO, "funcId", "My experiment\nfuncId"),
    "Latin-1 comment": coco_files()
    | {INFO: coco_files()[INFO].replace("% ", "% Müller").encode("latin-1")},
    "split over folders": below("a", coco_files(runs=RUNS[:1]))
    | below("b/c", coco_files(runs=RUNS[1:], first_instance=2)),
    "tgz": {"x.tgz": tarred(coco_files())},
    "bz2 named tgz": {"x.tgz": tarred(coco_files(), "bz2")},
    "plain tar": {"x.tar": tarred(below(".", coco_files()), "")},
    "folders nested in a zip": {
        "x.zip": zipped(below("a/b c/é", coco_files()) | {"__MACOSX/a/._exp.info": b"\0\5"})
    },
    "archives in archives": {"x.zip": zipped({"in/y.tar.xz": tarred(coco_files(), "xz")})},
    "an archive beside its unpacked copy": coco_files() | {"x.tgz": tarred(coco_files())},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_erts(tmp_path, layout):
    before = sorted(write(tmp_path, LAYOUTS[layout]).rglob("*"))
    imported = import_results(tmp_path)
    assert (imported.failures, imported.notes) == ([], [])
    assert erts(imported.table()) == ERTS
    assert imported.table().cases == ((1, 2),)
    assert imported.table().entries["runs"].max() == 3
    assert sorted(tmp_path.rglob("*")) == before


def test_evaluations_of_constraints_count(tmp_path):
    files = edited(coco_files(new=True, runs=RUNS[:1]), DAT, "\n40 0 ", "\n40 25 ")
    imported = import_results(write(tmp_path, edited(files, INFO, "'bbob'", "'bbob-constrained'")))
    assert (imported.table().functions, imported.notes) == (("bbob-constrained f1",), [])
    assert erts(imported.table())[1e-8] == 65


def test_one_index_can_be_named_and_a_name_may_hold_anything(tmp_path):
    write(tmp_path, coco_files("Mu\u0308ller's (1,4)-ES = 算法") | below("other", coco_files()))
    assert read_performance(tmp_path / INFO).algorithms == ("Müller's (1,4)-ES = 算法",)


@pytest.mark.parametrize(
    ("files", "function"), [(ioh_files("OneMax", True), "OneMax"), (old_ioh_files(), "PBO f1")]
)
def test_a_maximised_function_is_not_bbobs_and_counts_from_the_best_found(
    tmp_path, files, function
):
    imported = import_results(write(tmp_path, files))
    assert imported.table().functions == (f"{function} (relative to best run)",)
    assert erts(imported.table()) == ERTS
    assert "optimum is not logged" in imported.notes[0].cause


def test_the_best_found_is_shared_between_imports(tmp_path):
    write(tmp_path / "a", ioh_files("OneMax", True))
    write(tmp_path / "b", ioh_files("OneMax", True, RUNS[2:], "Weak"))
    assert erts(read_performance([tmp_path / "a", tmp_path / "b"]), "Weak")[10] == np.inf


@pytest.mark.parametrize(
    ("files", "cause", "ert"),
    [
        (without(TDAT), ".tdat file is missing", 340),
        (edited(coco_files(), INFO, "3:200", "3:900"), "index gives it 900", 340),
        (edited(coco_files(), INFO, "3:200|2.0e+01", "3"), "never finished", 340),
        (edited(coco_files(), INFO, ", 3:200|2.0e+01", ""), "does not list it", 340),
        (edited(coco_files(), INFO, "2.0e+01", "2.0e+01, 4:10|1"), "data file ends before", 340),
        (edited(coco_files(), DAT, "+5.000000000e+02", "nan"), "line 6 is NaN", 340),
        (edited(coco_files(), DAT, "+5.000000000e+02", "oops"), "line 6 is not a row", 240),
        (edited(coco_files(), DAT, "\n30 ", "\n0 "), "evaluations falls in line 7", 240),
        (coco_files() | {DAT: coco_files()[DAT][:-20]}, "cut short in line 9", 140),
        (edited(coco_files(), DAT, "30 7000.0 +5.000000000e-02 +1.5 -2.5", ""), "last rows", 240),
        (coco_files() | {"data_f1/stray.dat": ""}, "no readable index", 340),
        (coco_files() | below("copy", coco_files()), "is a copy of", 340),
        (coco_files() | {"f2.info": coco_files()[INFO].replace("f1", "f2")}, "is missing", 340),
        (coco_files() | {"f2.info": ""}, "names no data file", 340),
        (coco_files() | {"people.csv": "name,age\nAda,36\n"}, "not a table of ERTs", 340),
    ],
)
def test_what_is_skipped_or_inconsistent_is_listed(tmp_path, files, cause, ert):
    imported = import_results(write(tmp_path, files))
    assert [cause in note.cause for note in imported.notes] == [True], imported.notes
    assert erts(imported.table())[1e-8] == ert


BIOBJECTIVE = (
    "suite = 'bbob-biobj', algorithm = 'a', indicator = 'hyp', folder = 'x'\n%\n"
    "function = 1, dim = 2, 1-separable/f01_d02_hyp.dat, 1:200|3.1e-02"
)
BAD = {
    "page.tgz": ("<!DOCTYPE html><title>404</title>", "web page"),
    "empty.zip": ("", "is empty"),
    "cut.tgz": (tarred(coco_files())[:-9], "cut short"),
    "cut.zip": (zipped(coco_files())[:-40], "cut short"),
    "text.tgz": (gzip.compress(b"not a tar"), "not a zip or tar"),
    "other.zip": (zipped({"readme.md": "hello"}), "holds no COCO"),
    "biobj.tgz": (tarred({"a_hyp.info": BIOBJECTIVE}), "line 1: holds bi-objective"),
    "lost.zip": (zipped(without(DAT)), f"line 3: the data file {DAT} is missing"),
    "nameless.zip": (zipped(edited(coco_files(), INFO, "DIM", "D")), "whole number for DIM"),
    "json.zip": (zipped({"IOHprofiler_f1.json": '{"a":\n'}), "line 2: is not valid JSON"),
    "deep.zip": (zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": ""})})}), "nested deeper"),
    "long.zip": (zipped(coco_files() | {DAT: "%\n" * 5_000_001}), "more lines than the limit"),
    "wide.zip": (zipped({INFO: ", 1" * 2**21}), "limit of 4 MiB"),
    "alone.dat": (coco_files()[DAT], "needs its index"),
    "binary.bin": (b"\x80\x04cos\nsystem\n", "not UTF-8"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_gets_one_message_and_the_good_one_still_loads(tmp_path, name):
    content, message = BAD[name]
    write(tmp_path, {name: content, "good.tgz": tarred(coco_files())})
    imported = import_results([tmp_path / name, tmp_path / "good.tgz"])
    (failure,) = map(str, imported.failures)
    assert name in failure
    assert message in failure
    assert erts(imported.table()) == ERTS


def test_names_that_lead_outside_an_archive_touch_nothing(tmp_path):
    write(tmp_path, {"in/x.tgz": tarred(below("../../out", coco_files()))})
    assert erts(read_performance(tmp_path / "in/x.tgz")) == ERTS
    assert [path.name for path in tmp_path.rglob("*")] == ["in", "x.tgz"]


def test_a_huge_member_is_refused_from_its_header_alone(tmp_path):
    member = tarfile.TarInfo("big.dat")
    member.size = 2**32
    write(tmp_path, {"x.tgz": gzip.compress(member.tobuf())})
    with pytest.raises(InputError, match="unpacks to more than the limit"):
        read_performance(tmp_path / "x.tgz")


def test_an_archive_packed_far_tighter_than_logs_is_refused_early(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "UNCHECKED_BYTES", 10**6)
    write(tmp_path, {"x.tgz": tarred({f"{n}.dat": "0" * 10**6 for n in range(3)})})
    with pytest.raises(InputError, match="200 times its size"):
        read_performance(tmp_path / "x.tgz")


def test_a_large_tar_is_not_held_in_memory_until_it_is_known_to_fit(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "UNCHECKED_BYTES", 10**5)
    padding = {f"{n}.tdat": random.Random(n).randbytes(50_000).hex() for n in range(40)}
    write(tmp_path, {"x.tgz": tarred(padding | coco_files())})
    assert erts(read_performance(tmp_path / "x.tgz")) == ERTS
    monkeypatch.setattr(sources, "MAX_UNPACKED_BYTES", 3_900_000)
    tracemalloc.start()
    failures = import_results(tmp_path / "x.tgz").failures
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "unpacks to more" in str(failures[0]) and peak < 10**6


def test_nested_archives_share_one_allowance(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "MAX_UNPACKED_BYTES", 150_000)
    inner = zipped(coco_files() | {"pad.tdat": "0" * 100_000})
    write(tmp_path, {"x.zip": zipped({"a.zip": inner, "b.zip": inner})})
    (failure,) = import_results(tmp_path / "x.zip").failures
    assert "b.zip: unpacks to more" in str(failure)


def test_two_experiments_under_one_name_stay_apart_but_batches_join(tmp_path):
    write(tmp_path / "first", coco_files(runs=RUNS[:2]))
    write(tmp_path / "batch", coco_files(runs=RUNS[2:], first_instance=3))
    write(tmp_path / "tuned", coco_files(runs=[([(1, 9.0), (7, 0.0)], 7)]))
    table = read_performance([tmp_path / name for name in ("first", "batch", "tuned")])
    assert erts(table) == ERTS
    assert erts(table, "Climber (tuned)")[1e-8] == 7


def test_an_import_can_be_cancelled(tmp_path):
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        import_results(write(tmp_path, coco_files()), progress)


def test_a_scenario_has_the_features_and_costs_of_its_default_steps(tmp_path):
    study = read_study(write(tmp_path, {"s.zip": zipped(below("s", aslib_files()))}))
    scenario = study.table
    assert (scenario.name, study.problems[1]) == ("Parity", "set a, 1")
    assert study.measure.losses[:, :2].tolist() == [[10, 1000], [1000, 10]]
    assert [feature.name for feature in study.features.features] == ["parity", "size"]
    np.testing.assert_array_equal(study.cases.positions[:2], [[0, np.nan], [1, 1]])
    assert [*scenario.feature_costs.values()] == [0.5] * 6
    assert [*scenario.folds.values()] == [1, 2, 3] * 2


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("algorithm_runs.arff", "even,10,ok", "even,10", "line 10: has 4 values where"),
        ("algorithm_runs.arff", "even,10,", "even,NaN,", 'line 10: "NaN" is not a finite'),
        ("feature_values.arff", "@DATA", "", "no @DATA line"),
        ("cv.arff", "'set a, 5',1,3", "", "no fold for the instance set a, 5"),
        ("description.txt", "algorithm_cutoff_time", "x", "does not state 'algorithm_cutoff"),
        (
            "description.txt",
            "type:\n- runtime",
            "type:\n- solution_quality",
            "does not state 'maximize",
        ),
        ("description.txt", "Parity", "[", "is not valid YAML"),
    ],
)
def test_a_bad_scenario_is_named(tmp_path, name, old, new, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read_study(write(tmp_path, edited(aslib_files(), name, old, new)))


def test_a_scenario_may_measure_quality(tmp_path):
    quality = "type:\n- solution_quality\nmaximize:\n- true"
    files = edited(aslib_files(), "description.txt", "type:\n- runtime", quality)
    study = read_study(write(tmp_path, files))
    assert (study.table.sense, study.measure.losses[:, :2].tolist()) == ("max", [[1, 0], [0, 1]])


def mutated(content, chance):
    content = bytearray(as_bytes(content))
    pieces = [
        b"",
        b"\n",
        b",",
        b"%",
        b"-",
        b"'",
        b'"',
        b"nan",
        b"inf",
        b"1e999",
        b"9" * 30,
        b"\xff",
    ]
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(content) + 1)
        content[start : start + chance.choice([0, 1, 1, 4, 40, 10**6])] = chance.choice(pieces)
    return bytes(content)


FUZZED = [
    coco_files(new=True),
    ioh_files("OneMax", True),
    old_ioh_files(),
    aslib_files(3),
    {"ert.csv": CLEAN},
    {"x.zip": zipped(coco_files())},
    {"x.tar": tarred(coco_files(), "")[:5000]},
    {"x.tgz": tarred(coco_files())},
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("sample", range(len(FUZZED)))
def test_damaged_files_load_or_get_a_message(tmp_path, sample, rounds=80):
    chance, files = random.Random(sample), FUZZED[sample]
    for _ in range(rounds):
        name = chance.choice(list(files))
        imported = import_results(write(tmp_path, files | {name: mutated(files[name], chance)}))
        assert imported.parts or imported.failures
        assert all(failure.file for failure in imported.failures)
        assert all(cell.ert > 0 for cell in imported.table().cells())


@pytest.fixture(scope="module")
def published(shared):
    return read_table(shared / "benchmarks/ert.csv")


@pytest.mark.parametrize(
    ("archive", "cause", "count"),
    [
        ("BrentSTEPqi_Posik", "never finished", 12),
        ("DIRECT_posik_noiseless", "", 0),
        ("EvoSpace-PSO-GA_Garcia-Valdez", "gets worse", 4),
        ("LHD-10xDefault-MATSuMoTo_Brockhoff", "", 0),
    ],
)
def test_official_archives_give_cocopps_erts(shared, published, archive, cause, count):
    imported = import_results(shared / f"benchmarks/coco/{archive}.tgz")
    ours = imported.table()
    theirs = published.select(ours.algorithms)
    assert (ours.cases, ours.targets) == (theirs.cases, theirs.targets)
    np.testing.assert_allclose(ours.ert, theirs.ert, rtol=1e-6)
    np.testing.assert_array_equal([c[-2:] for c in ours.cells()], [c[-2:] for c in theirs.cells()])
    assert sum(cause in note.cause for note in imported.notes) == count


def test_the_other_public_results(shared, published):
    folder = shared / "benchmarks"
    new = read_performance(folder / "coco/BFGS-scipy-2019_Varelas")
    expected = erts(published.select(new.algorithms, [1], [2]), "BFGS-scipy-2019")
    assert erts(new, "BFGS-scipy-2019") == pytest.approx(expected | {1e3: 1}, rel=1e-5)
    ioh = read_performance(folder / "ioh")
    assert set(ioh.algorithms) == {"HillClimber", "RandomSearch", "RLS", "self_GA"}
    assert ioh.functions[:3] == (1, 2, "PBO f1 (relative to best run)")
    study = read_study(folder / "aslib/SAT11-HAND")
    assert (study.table.shape, set(study.table.folds.values())) == ((15, 296, 1), {*range(1, 11)})
    assert study.measure.solved_share.any(axis=0).sum() == 219
