"""Puts questions, answers and objections into plain words."""

from dataclasses import dataclass, replace

import numpy as np

from fca.exploration.answers import Answer, Question
from fca.exploration.partial_context import Contradiction, PartialContext
from fca.exploration.wording import Wording, listed
from fca.implications.clauses import Clause
from fca.implications.rules import Rule

_MOST_NAMES = 8
_VERDICTS = {"accept": "Accepted", "skip": "Left open", "background": "Known beforehand"}


@dataclass(frozen=True)
class Sentences:
    wording: Wording
    over: str

    def say(self, sentence: str, **fields: str) -> str:
        return self.wording.say(sentence, self.over, **fields)

    def question(self, known: PartialContext, premise: np.ndarray, ending: np.ndarray) -> Question:
        support = int(known.has[:, premise].all(axis=1).sum())
        names = known.start.attribute_names
        sentence, essential = "question", known.essential(premise)
        if known.is_ruled_out(premise | ending):
            sentence = "question_of_existence" if essential.any() else "question_of_any"
        elif not essential.any():
            sentence, essential = "question_without_premise", premise
        elif not support and (premise | ending).all() and ending.sum() > 2:
            sentence = "question_without_example"
        fields = self.wording.fields
        asked = known.essential(ending, by_scales=True) if support else ending
        text = self.say(
            sentence, **fields("premise", names(essential)), **fields("conclusion", names(asked))
        )
        return Question(names(premise), names(ending), support, text)

    def rule(self, rule: Rule) -> str:
        return self.say(
            "rule" if rule.premise else "rule_without_premise",
            **self.wording.fields("premise", rule.premise),
            **self.wording.fields("conclusion", rule.conclusion, most=_MOST_NAMES),
        )

    def clause(self, clause: Clause) -> str:
        return self.say(
            "clause" if clause.premise else "clause_without_premise",
            kind=clause.kind,
            **self.wording.fields("premise", clause.premise),
            **self.wording.fields("items", clause.names, most=_MOST_NAMES),
        )

    def answer(self, answer: Answer) -> str:
        if answer.clause:
            return f"{_VERDICTS[answer.kind]}: {self.clause(answer.clause)}."
        if answer.example and not answer.rule.conclusion:
            return f"Example: {listed([answer.example.name])}."
        if answer.example:
            return f"Refuted by {listed([answer.example.name])}: {self.rule(answer.rule)}."
        return f"{_VERDICTS[answer.kind]}: {self.rule(answer.rule)}."

    def contradiction(self, known: PartialContext, contradiction: Contradiction) -> str:
        if contradiction.culprits:
            sources = dict.fromkeys(map(self._source, contradiction.culprits))
            return f"{listed([contradiction.name])} contradicts {', together with '.join(sources)}."
        items = known.start.attribute_names(contradiction.items)
        fields = self.wording.fields("items", items, most=_MOST_NAMES)
        fields["name"] = listed([contradiction.name])
        if contradiction.rule is None:
            has, lacks = self.say("has", **fields), self.say("lacks", **fields)
            return f"Both cannot be so: {has}, and {lacks}."
        if not contradiction.rule.rule.conclusion:
            both = listed(contradiction.rule.rule.premise)
            return f"{fields['name']} cannot have {both}: the scale does not allow it."
        narrowed = replace(contradiction.rule, rule=Rule(contradiction.rule.rule.premise, items))
        if narrowed.kind == "scale":
            narrowed = replace(narrowed, kind="background")
        return f"{self.say('lacks', **fields)}, which contradicts {self._source(narrowed)}."

    def _source(self, answer: Answer) -> str:
        if answer.kind == "scale":
            names = answer.clause.names if answer.clause else answer.rule.premise
            return f"the scale of {listed(names, most=_MOST_NAMES)}"
        if answer.clause:
            return f"the background knowledge that {self.clause(answer.clause)}"
        source = "accepted" if answer.kind == "accept" else "background"
        return f"the {source} rule that {self.rule(answer.rule)}"

    def failure_to_refute(self, known: PartialContext, name: str, rule: Rule) -> str | None:
        row = known.names.index(name)
        missing = known.start.attribute_mask(rule.premise) & ~known.has[row]
        if missing.any():
            items = self.wording.fields("items", known.start.attribute_names(missing))
            return self.say("misses_premise", name=listed([name]), **items)
        if not known.lacks[row, known.start.attribute_mask(rule.conclusion)].any():
            items = self.wording.fields("items", rule.conclusion, "or", _MOST_NAMES)
            return self.say("meets_conclusion", name=listed([name]), **items)
        return None
