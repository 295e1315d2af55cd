"""Puts questions, answers and objections into plain words."""

from dataclasses import dataclass

import numpy as np

from fca.exploration.answers import Answer, Question
from fca.exploration.partial_context import Contradiction, PartialContext
from fca.exploration.wording import Wording, listed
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
        sentence = "question"
        if not premise.any() or not (essential := known.essential(premise)).any():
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

    def answer(self, answer: Answer) -> str:
        if answer.example and not answer.rule.conclusion:
            return f"Example: {listed([answer.example.name])}."
        if answer.example:
            return f"Refuted by {listed([answer.example.name])}: {self.rule(answer.rule)}."
        return f"{_VERDICTS[answer.kind]}: {self.rule(answer.rule)}."

    def contradiction(self, known: PartialContext, contradiction: Contradiction) -> str:
        items = known.start.attribute_names(contradiction.items)
        fields = self.wording.fields("items", items, most=_MOST_NAMES)
        fields["name"] = listed([contradiction.name])
        if contradiction.rule is None:
            has, lacks = self.say("has", **fields), self.say("lacks", **fields)
            return f"Both cannot be so: {has}, and {lacks}."
        if not contradiction.rule.rule.conclusion:
            both = listed(contradiction.rule.rule.premise)
            return f"{fields['name']} cannot have {both}: the scale does not allow it."
        source = "the accepted" if contradiction.rule.kind == "accept" else "the background"
        rule = self.rule(Rule(contradiction.rule.rule.premise, items))
        return f"{self.say('lacks', **fields)}, which contradicts {source} rule that {rule}."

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
