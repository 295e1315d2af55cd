"""The experiments that a workspace keeps."""

from solver.experiments.plan import Plan
from solver.experiments.report import ExperimentReport
from solver.runtime.errors import InputError
from solver.store.documents import Documents
from solver.store.workspace import EXPERIMENTS, Workspace


def experiment_names(workspace: Workspace) -> list[str]:
    """Oldest first."""
    return list(workspace.documents(EXPERIMENTS))


def saved_results(workspace: Workspace, name: str) -> Documents:
    return workspace.documents(f"{EXPERIMENTS} results/{name}")


def register(workspace: Workspace, plan: Plan, name: str | None = None) -> str:
    """Store a plan, unless it is there already; returns its name."""
    name = (name or "").strip() or plan.default_name()
    plans = workspace.documents(EXPERIMENTS)
    if name not in plans:
        # A deletion that was cut short may have left results.
        saved_results(workspace, name).clear()
        plans[name] = plan.to_dict()
    elif load_plan(workspace, name) != plan:
        raise InputError(f"an experiment named {name!r} exists, with other settings")
    return name


def load_plan(workspace: Workspace, name: str) -> Plan:
    plans = workspace.documents(EXPERIMENTS)
    if name not in plans:
        known = ", ".join(plans) or "none yet"
        raise InputError(f"has no experiment named {name!r} (it has {known})", workspace.path)
    return Plan.from_dict(plans[name])


def load_report(workspace: Workspace, name: str) -> ExperimentReport:
    """The results so far, even while another program is computing more."""
    return ExperimentReport(name, load_plan(workspace, name), dict(saved_results(workspace, name)))


def delete_experiment(workspace: Workspace, name: str) -> None:
    load_plan(workspace, name)
    del workspace.documents(EXPERIMENTS)[name]
    saved_results(workspace, name).clear()
