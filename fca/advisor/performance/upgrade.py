"""Moving what the first release kept in one pool into studies."""

from fca.advisor.performance.library import Library
from fca.advisor.performance.results import Imported, on_bbob
from solver.store.workspace import Workspace


def move_into_studies(workspace: Workspace) -> None:
    """Copies come first and removals last, so that an interrupted move is simply done again."""
    marks, pool = workspace.documents("study"), Library(workspace)
    if "moved" in marks or not (parts := pool.imported().parts):
        return
    for part in parts:
        part.features = part.features.joined(pool.features.of_problems(part.problems))
    moved: set[str] = set()
    for name, group in Imported(parts).by_study():
        if name is None:
            continue
        library = pool.home_of(name, group)
        library.add(group)
        algorithms = {algorithm for part in group.parts for algorithm in part.algorithms}
        library.scoring, library.left_out = pool.scoring, pool.left_out & algorithms
        for algorithm in algorithms & pool.kinds.keys():
            library.set_kinds(algorithm, pool.kinds[algorithm])
        moved.update(name for part in group.parts for name in part.problems if not name.isdecimal())
    for part in parts:
        staying = next(part.split())
        if not on_bbob(staying.functions):
            pool.remove(part.name)
        elif staying.problems != part.problems:
            pool.replace(part.name, staying)
    if moved & pool.features.values.keys():
        pool.edit_features(lambda saved: saved.of_problems(saved.values.keys() - moved))
    marks["moved"] = True
