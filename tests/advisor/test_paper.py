"""The recommender paper's example, the context of pairs, and feature discovery."""

import numpy as np
import pytest

from fca.advisor.bbob import BBOB_FEATURES
from fca.advisor.discovery import Discovery, SessionChanged, resume_discovery
from fca.advisor.features import YES_NO, Feature, FeatureTable
from fca.advisor.knowledge import load_knowledge
from fca.advisor.pairs import (
    confident_rules,
    pair_basis,
    pair_context,
    paper_context,
    paper_features,
    rule_text,
)
from fca.advisor.performance.library import Library
from fca.advisor.studies import read_study
from fca.implications.basis import canonical_basis
from fca.implications.rules import Rule
from fca.lattice.lattice import build_lattice
from tests.advisor.routing import planted_routes, save, wide_rows

BUMPY, ENTANGLED = "multimodality is high", "separability is none"
SEPARABLE, FORMLESS = "separability is high", "global structure is none"
# The performance classes were fitted to these.
PRINTED = [
    (("the algorithm is CMA-ESPLUSSEL", BUMPY), "P6"),
    (("the algorithm is PSO", SEPARABLE), "P0"),
    (("the algorithm is PSO", ENTANGLED, BUMPY), "P6"),
    (("the algorithm is PSO-BFGS", SEPARABLE, "global structure is strong", BUMPY), "P6"),
    ((SEPARABLE, FORMLESS), "P0"),
    ((ENTANGLED, BUMPY, FORMLESS, "the algorithm is hybrid"), "P5"),
    (("global structure is medium",), "P6"),
]


def test_the_printed_implications_hold_and_follow_from_the_basis(published):
    context = paper_context(published)
    basis = canonical_basis(context)
    assert (context.shape, len(build_lattice(context)), len(basis)) == ((16, 17), 53, 38)
    for premise, performance in PRINTED:
        assert context.extent(premise) and performance in context.closure(premise)
        assert basis.entails(Rule(premise, (performance,)))


def test_confident_rules_agree_with_counting_the_pairs(planted):
    context, confident = pair_context(planted), confident_rules(planted, 4, 0.8)
    for rule in confident:
        covered = len(context.extent(rule.premise))
        assert rule.support == len(context.extent(rule.premise + rule.conclusion)) >= 4
        assert rule.confidence == rule.support / covered >= 0.8
    assert (
        "If the algorithm is local and it has “bumpy”, then the algorithm does not solve"
        " it." in map(rule_text, confident)
    )


def test_the_basis_leads_with_performance_and_leaves_out_the_scales(tmp_path):
    features, runs = planted_routes(40, seeds=1)
    study = read_study(save(tmp_path / "routes.csv", wide_rows(features, runs)))
    context, (rules, least) = pair_context(study), pair_basis(study)
    results = (
        "the algorithm wins",
        "the algorithm solves",
        "the algorithm does",
        "the algorithm takes",
    )
    predicts = [any(each.startswith(results) for each in r.conclusion) for r in rules if r.support]
    assert not least and predicts[0] and predicts == sorted(predicts, reverse=True)
    assert not any(each.startswith(results) for each in rules[0].premise)
    columns = dict(zip(context.attributes, context.incidence.T, strict=True))
    for rule in (rule for rule in rules if rule.support):
        meets = np.all([columns[each] for each in rule.premise], axis=0)
        assert all(columns[each][meets].all() for each in rule.conclusion)
        about = {each.split()[0] for each in rule.premise + rule.conclusion}
        assert len(about) > 1 or about == {"the"}


def test_the_rastrigin_and_weierstrass_question(workspace):
    discovery = Discovery(paper_features())
    question = discovery.exploration.question
    assert question.premise == ("f3 Rastrigin separable",)
    assert "f16 Weierstrass" in question.conclusion
    discovery.exploration.reject("global structure strong", question.premise)
    discovery.saver()(Library(workspace))
    saved = load_knowledge(workspace).features.column("global structure strong")
    assert saved == {"1": "no", "3": "yes", "16": "no", "23": "no"}

    resumed = resume_discovery(Library(workspace), None)
    assert resumed.exploration.question == discovery.exploration.question != question
    resumed.exploration.undo()
    resumed.saver()(Library(workspace))
    assert load_knowledge(workspace).features == BBOB_FEATURES


def test_the_name_of_an_undone_feature_is_free_again(workspace):
    discovery = Discovery(paper_features())
    discovery.exploration.reject("funnel", [discovery.item("f3")])
    save_the_answer = discovery.saver()
    discovery.exploration.undo()
    save_the_answer(Library(workspace))
    assert Library(workspace).features.column("funnel")["3"] == "yes"
    discovery.saver()(Library(workspace))
    Library(workspace).add_features(
        FeatureTable.of_feature(Feature("funnel", YES_NO), {"1": "yes"})
    )
    resume_discovery(Library(workspace), None).saver()(Library(workspace))
    assert Library(workspace).features.column("funnel") == {"1": "yes"}


def test_a_discovered_feature_never_replaces_a_built_in_one(workspace):
    discovery = Discovery(paper_features())
    discovery.exploration.reject("Global structure", [discovery.item("f3")])
    discovery.saver()(Library(workspace))
    features = load_knowledge(workspace).features.features
    assert features[:-1] == BBOB_FEATURES.features and features[-1].name == "Global structure (2)"


def test_a_session_never_overwrites_what_another_has_saved(workspace):
    library = Library(workspace)
    Discovery(paper_features()).saver()(library)
    first, second = (resume_discovery(library, None) for _ in range(2))
    for session, name in ((first, "funnel"), (second, "ripples")):
        session.exploration.reject(name, [session.item("f3")])
    first.saver()(library)
    with pytest.raises(SessionChanged):
        second.saver()(library)
    assert [feature.name for feature in library.features.features] == ["funnel"]
    assert resume_discovery(library, None).saved_names == {"funnel"}
