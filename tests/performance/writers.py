"""Small experiments in each format, written from runs whose ERTs can be worked out by hand."""

import io
import json
import tarfile
import zipfile

# (improvements as (evaluations, error), evaluations in all)
RUNS = [
    ([(1, 50.0), (10, 5.0), (40, 1e-9)], 40),
    ([(1, 500.0), (30, 0.05)], 100),
    ([(1, 20.0)], 200),
]
ERTS = {1e3: 1, 1e1: 240 / 2, 1e-1: 270 / 2, 1e-3: 340, 1e-5: 340, 1e-8: 340}
DAT = "data_f1/exp_f1_DIM2.dat"
TDAT = "data_f1/exp_f1_DIM2.tdat"
INFO = "exp_f1.info"


def coco_files(algorithm="Climber", runs=RUNS, new=False, first_instance=1, function=1):
    header = (
        "% f evaluations | g evaluations | best noise-free fitness - Fopt (7.9e+01) | x1 | x2\n"
        if new
        else "% function evaluation | fitness - Fopt (7.9e+01) | best fitness - Fopt | x1 | x2\n"
    )

    def rows(points):
        return "".join(f"{n} {0 if new else 7e3} {error:+.9e} +1.5 -2.5\n" for n, error in points)

    listed = ", ".join(
        f"{instance}:{length}|{points[-1][1]:.1e}"
        for instance, (points, length) in enumerate(runs, first_instance)
    )
    settings = f"funcId = {function}, DIM = 2, Precision = 1.000e-08, algId = '{algorithm}'"
    if new:
        settings = f"suite = 'bbob', {settings}, data_format = 'bbob-new2', settings = ''"
    return {
        INFO: f"{settings}\n% \n{DAT}, {listed}",
        DAT: "".join(header + rows(points) for points, _ in runs),
        TDAT: "".join(
            header + rows([points[0], (length, points[-1][1])]) for points, length in runs
        ),
    }


def ioh_files(name="Sphere", maximised=False, runs=RUNS, algorithm="Climber"):
    index = {
        "suite": "unknown_suite",
        "function_id": 1,
        "function_name": name,
        "maximization": maximised,
        "algorithm": {"name": algorithm, "info": ""},
        "scenarios": [
            {"dimension": 2, "path": DAT, "runs": [{"instance": 1, "evals": n} for _, n in runs]}
        ],
    }
    data = "".join(
        "evaluations raw_y\n"
        + "".join(f"{n} {100 - error if maximised else error}\n" for n, error in points)
        + f"{length} {-9999 if maximised else 9999}\n"
        for points, length in runs
    )
    return {"IOHprofiler_f1.json": json.dumps(index), DAT: data}


def old_ioh_files():
    header = '"function evaluation" "current f(x)" "best-so-far f(x)" "current af(x)+b"\n'
    listed = ", ".join(f"1:{length}|1.0e+001" for _, length in RUNS)
    return {
        INFO: f"suite = 'PBO', funcId = 1, DIM = 2, algId = 'Climber'\n%\n{DAT}, {listed}",
        DAT: "".join(
            header + "".join(f"{n} -1 {16 - error} -7\n" for n, error in points)
            for points, _ in RUNS
        ),
    }


def aslib_files(instances=6):
    def arff(attributes, rows):
        lines = [
            f"@ATTRIBUTE {name} NUMERIC" for name in ["instance_id", "repetition", *attributes]
        ]
        return "\n".join(["@RELATION r", "% a comment", *lines, "", "@DATA", *rows, ""])

    names = [f"'set a, {number}'" for number in range(instances)]
    runs = [
        f"{name},1,{solver}," + ("10,ok" if number % 2 == parity else "100,timeout")
        for number, name in enumerate(names)
        for parity, solver in enumerate(["even", "odd"])
    ]
    return {
        "description.txt": (
            "scenario_id: Parity\nalgorithm_cutoff_time: 100\nperformance_measures:\n- runtime\n"
            "performance_type:\n- runtime\ndefault_steps:\n- cheap\nfeature_steps:\n"
            "  cheap:\n    provides:\n    - parity\n    - size\n"
            "  dear:\n    provides:\n    - width\n"
        ),
        "algorithm_runs.arff": arff(["algorithm", "runtime", "runstatus"], runs),
        "feature_values.arff": arff(
            ["parity", "width", "size"],
            [f"{name},1,{number % 2},7,{number or '?'}" for number, name in enumerate(names)],
        ),
        "feature_costs.arff": arff(["cheap", "dear"], [f"{name},1,0.5,90" for name in names]),
        "cv.arff": arff(
            ["fold"], [f"{name},1,{number % 3 + 1}" for number, name in enumerate(names)]
        ),
    }


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


def below(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def tarred(files, compression="gz"):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=f"w:{compression}") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(as_bytes(content))
            archive.addfile(member, io.BytesIO(as_bytes(content)))
    return packed.getvalue()


def erts(table, algorithm="Climber"):
    return {cell.target: cell.ert for cell in table.cells() if cell.algorithm == algorithm}
