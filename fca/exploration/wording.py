"""The words of an exploration: its questions, and its reasons for turning an answer down."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

_FIELD = re.compile(r"\{(\w+)\}")

# For each sentence: when attributes are explored, and when objects are. A name may be a noun, an
# adjective or a verb, so it follows "the attribute": that is what {the_premise} adds to {premise}.
_SENTENCES = {
    "question": (
        "Does every {object} with {the_premise} also have {the_conclusion}?",
        "Does every {attribute} that holds for {premise} also hold for {conclusion}?",
    ),
    "question_without_premise": (
        "Does every {object} have {the_conclusion}?",
        "Does every {attribute} hold for {conclusion}?",
    ),
    "question_without_example": (
        "Is it true that no {object} has {the_premise}, short of having every {attribute}?",
        "Is it true that no {attribute} holds for {premise}, short of holding for every {object}?",
    ),
    "question_of_existence": (
        "Is it true that no {object} has {the_premise}?",
        "Is it true that no {attribute} holds for {premise}?",
    ),
    "question_of_any": (
        "Is it true that there is no {object} at all?",
        "Is it true that there is no {attribute} at all?",
    ),
    "clause": (
        "every {object} with {the_premise} has {kind} of {the_items}",
        "every {attribute} that holds for {premise} holds for {kind} of {items}",
    ),
    "clause_without_premise": (
        "every {object} has {kind} of {the_items}",
        "every {attribute} holds for {kind} of {items}",
    ),
    "void": (
        "No {object} could meet all of this background knowledge.",
        "No {attribute} could meet all of this background knowledge.",
    ),
    "rule": (
        "every {object} with {the_premise} also has {the_conclusion}",
        "every {attribute} that holds for {premise} also holds for {conclusion}",
    ),
    "rule_without_premise": (
        "every {object} has {the_conclusion}",
        "every {attribute} holds for {conclusion}",
    ),
    "has": ("{name} has {the_items}", "{name} holds for {items}"),
    "lacks": ("{name} lacks {the_items}", "{name} does not hold for {items}"),
    "needs_name": ("Give the new {object} a name.", "Give the new {attribute} a name."),
    "name_taken": (
        "One of the {objects} is already called {name}.",
        "One of the {attributes} is already called {name}.",
    ),
    "misses_premise": (
        "To refute the question, {name} must have {the_items}.",
        "To refute the question, {name} must hold for {items}.",
    ),
    "meets_conclusion": (
        "To refute the question, {name} must lack {the_items}.",
        "To refute the question, {name} must fail for {items}.",
    ),
}


@dataclass(frozen=True)
class Wording:
    """The nouns are those of the context as the user sees it, whichever side is explored.

    A question left empty takes the usual form. One that is given may use {premise},
    {conclusion} and the four nouns, as in "Does every {attribute} of {premise} fit {conclusion}?"
    `question_without_example` asks about a premise that nothing known has.
    """

    object: str = "object"
    objects: str = "objects"
    attribute: str = "attribute"
    attributes: str = "attributes"
    question: str = ""
    question_without_premise: str = ""
    question_without_example: str = ""

    def say(self, sentence: str, over: str, **fields: str) -> str:
        template = getattr(self, sentence, "") or _SENTENCES[sentence][over == "objects"]
        words = vars(self) | fields
        # Not str.format: a template may come from a saved file.
        return _FIELD.sub(lambda field: words.get(field[1], field[0]), template)

    def fields(
        self, key: str, names: Sequence[str], word: str = "and", most: int | None = None
    ) -> dict[str, str]:
        """A list of names for `say`, bare as `key` and with their noun as `the_key`."""
        noun = self.attributes if len(names) > 1 and word == "and" else self.attribute
        text = listed(names, word, most)
        return {key: text, f"the_{key}": f"the {noun} {text}"}


def listed(names: Sequence[str], word: str = "and", most: int | None = None) -> str:
    """Names as in a sentence: “a”, “b” and “c”."""
    quoted = [f"“{name}”" for name in names]
    if most is not None and len(quoted) > most + 1:
        quoted[most:] = [f"{len(quoted) - most} more"]
    return f"{', '.join(quoted[:-1])} {word} {quoted[-1]}" if len(quoted) > 1 else "".join(quoted)
