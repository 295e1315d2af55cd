"""The sections and tokens of an LP file."""

import re
from collections.abc import Container, Iterator
from itertools import chain
from typing import Any

from solver.problems.formats.draft import model_number
from solver.problems.formats.parsing import quoted
from solver.problems.formats.source import InstanceFile, check_decoded
from solver.runtime.errors import InputError

# A token is its kind and its meaning.
Token = tuple[str, Any]
NAME, NUMBER, SIGN, RELATION, LABEL, MARK = "name", "number", "sign", "relation", "label", "mark"
SECTION = "section"
FILE_END: Token = (SECTION, None)

_HEADINGS = {
    "objectives": r"(min|max)(imi[sz]e|imum)?\s+multi-objectives",
    "min": r"min(imi[sz]e|imum)?",
    "max": r"max(imi[sz]e|imum)?",
    "rows": r"subject\s*to|such\s+that|s\.?t\.?|lazy\s+constraints(\s+[1-3]$)?|user\s+cuts",
    "bounds": r"bounds?",
    "functions": r"gen(eral)?\s+con(straints?|strs?|s)|g\.c\.",
    "integers": r"gen(erals?)?|integers?",
    "bits": r"bin(ary|aries)?",
    "semis": r"semi-continuous|semis?",
    "sets": r"sos[12]?",
    "pieces": r"pwl(obj)?",
    "scenarios": r"scenario(?=\s+\w)",
    "end": r"end",
}
# Before a colon, only the longer words cannot be a row's label.
_HEADING = re.compile(
    r"\s*+(?:{})(?:(?=\s|$)|(?:(?<=\sto)|(?<=\sthat)|(?<=s\.t\.)|(?<=mi[sz]e)):)".format(
        "|".join(f"(?P<{section}>{words})" for section, words in _HEADINGS.items())
    ),
    re.IGNORECASE,
)
_HEADING_INITIALS = frozenset("bBeEgGiIlLmMpPsSuU")
_AFTER_A_NAME = re.compile(r"\s*([<>=*^]|free\s*$)", re.IGNORECASE)
# Gurobi and OR-Tools write names such as x[3,mon], whose index may hold any sign.
_TOKEN = re.compile(
    r"""(?P<number>(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?)
    | (?P<mark><?->|[*^/\[\]])
    | (?P<sign>[-+−])
    | (?P<relation>[<>]=?|=[<>=]?|[≤≥])
    | (?P<name>[^,;:](?:[^-+−*^<>=≤≥:\[\](]++|\[[^\[\]*^]*+\]|\([^()]*+\)|\()*+)""",
    re.VERBOSE,
)
_LABEL = re.compile(r"((?:[^:\[]++|\[[^\]]*+\])++):")
_RELATIONS = {"<": "<=", "=<": "<=", "≤": "<=", ">": ">=", "=>": ">=", "≥": ">=", "==": "="}
_COMMENT = re.compile(r"\\.*")
_SPACED_COLON = re.compile(r"(?<![ \t])[ \t]++:")
# Bounds the memory that a file of all different numbers takes.
_MOST_REMEMBERED_WORDS = 500_000


class _Words(dict[str, tuple[Token, ...]]):
    """The tokens of each word, which is split up only the first time that it comes."""

    def __missing__(self, word: str) -> tuple[Token, ...]:
        if word[-1] == ":":
            return ((LABEL, word[:-1]),)
        tokens, at = list[Token](), 0
        if ":" in word and (label := _LABEL.match(word)):
            tokens, at = [(LABEL, label[1])], label.end()
        while at < len(word):
            if not (found := _TOKEN.match(word, at)):
                raise InputError(f"cannot make sense of {quoted(word)}")
            tokens.append(_token(str(found.lastgroup), found[0]))
            at = found.end()
        if len(self) > _MOST_REMEMBERED_WORDS:
            self.clear()
        return self.setdefault(word, tuple(tokens))


def _token(kind: str, text: str) -> Token:
    if kind == NUMBER:
        return NUMBER, model_number(text)
    if kind == SIGN:
        return SIGN, 1.0 if text == "+" else -1.0
    if kind == RELATION:
        return RELATION, _RELATIONS.get(text, text)
    return NAME if kind == NAME else MARK, text


class Tokens:
    """`stream` gives the tokens; `line` and `text` are those of the last one given.

    A variable may be called `end` or `bounds`. To tell it from a heading, the reader keeps the
    `columns` that it has met, and says which of them are `listed` with a type.
    """

    def __init__(self, file: InstanceFile, columns: Container[str]) -> None:
        self.line, self.text = 0, ""
        self.listed: set[str] = set()
        self._columns, self._words = columns, _Words()
        self._section: str | None = None
        # Of the first heading; and whether the objective below it is indented further.
        self._indent, self._is_indenting = 0, False
        words = chain.from_iterable(self._lines(file))
        self.stream: Iterator[Token] = chain(chain.from_iterable(words), [FILE_END])

    def _lines(self, file: InstanceFile) -> Iterator[Any]:
        split, before = self._words.__getitem__, ""
        for block in file.blocks():
            block = _COMMENT.sub("", block)
            check_decoded(block, self.line)
            if " :" in block or "\t:" in block:
                block = _SPACED_COLON.sub(":", block)
            for text in block.removesuffix("\n").split("\n"):
                self.line += 1
                if not (words := text.split()):
                    continue
                self.text = text
                if words[0][0] in _HEADING_INITIALS and (heading := self._heading(before)):
                    self._section, words = heading.lastgroup, text[heading.end() :].split()
                    yield [[(SECTION, self._section)]]
                elif self._section in ("min", "max") and _HEADING.fullmatch(before.rstrip()):
                    self._is_indenting = self._is_deeper(text)
                yield map(split, words)
                before = text

    def _is_deeper(self, text: str) -> bool:
        return len(text) - len(text.lstrip()) > self._indent

    def _heading(self, line_before: str) -> re.Match[str] | None:
        if not (found := _HEADING.match(self.text)):
            return None
        word, rest = found[0].strip(), self.text[found.end() :]
        if self._section is None:
            self._indent = len(found[0]) - len(word)
            return found
        is_deeper = self._is_deeper(self.text)
        if word.split()[0] in self._columns and self._section in ("integers", "bits"):
            is_flush = not (self._is_indenting or self._is_deeper(line_before))
            is_name = is_deeper or (is_flush and word in self._columns and word not in self.listed)
        elif word in self._columns:
            is_name = is_deeper
        else:
            is_name = is_deeper and rest.lstrip()[:1] in ("+", "-") and word.isalpha()
        is_operand = line_before.rstrip().endswith(("+", "-", "*")) or _AFTER_A_NAME.match(rest)
        return None if is_name or is_operand else found
