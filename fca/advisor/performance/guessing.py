"""Guessing what a table's columns are, as far as their names and content tell."""

from pathlib import Path

import numpy as np

from fca.advisor.features import plain_word
from fca.advisor.performance import vocabulary as words
from fca.advisor.performance.columns import ResultColumn, guess_limit, sums_up
from fca.advisor.performance.layout import Role, TableHints, TableLayout
from solver.experiments.performance import Sense
from solver.tables.numbers import cross_value
from solver.tables.reading import Table
from solver.tables.summaries import is_summary_label
from solver.tables.units import time_unit


def guess_layout(table: Table, hints: TableHints | None = None) -> TableLayout:
    guess = _Guess(table, hints or TableHints())
    guess.find_names()
    guess.find_remarks()
    unsure = guess.find_one_result() if guess.is_long else guess.find_algorithms()
    summaries = guess.find_summaries()
    return TableLayout(
        guess.finish(), guess.sense(), tuple(at for at in unsure if at not in summaries)
    )


def unit_column(table: Table) -> int | None:
    """The column that gives each row's unit of time, if there is one."""
    at = table.find_column(*words.UNIT_HEADINGS)
    return at if at is not None and any(map(time_unit, table.column(at).texts)) else None


class _Guess:
    def __init__(self, table: Table, hints: TableHints) -> None:
        self.table, self.hints, self.header = table, hints, table.rows[0]
        self.content = [*map(ResultColumn, table.columns)]
        self.words = [set(words.words_of(heading)) for heading in self.header]
        units = unit_column(table)
        self.roles = {} if units is None else {units: Role.IGNORED}
        for name, role in hints.roles.items():
            if (at := name if isinstance(name, int) else table.find_column(name)) is None:
                raise table.error(f'has no column "{name}", only {", ".join(self.header)}', 0)
            self.roles[at] = role
        self.given = set(self.roles)
        self._is_timed = any(each.sense == "runtime" for each in self.content)

    @property
    def open(self) -> list[int]:
        return [at for at in range(self.table.width) if at not in self.roles]

    def having(self, role: Role) -> list[int]:
        return sorted(at for at, own in self.roles.items() if own == role)

    @property
    def is_long(self) -> bool:
        return bool(self.having(Role.ALGORITHM) and self.having(Role.PROBLEM))

    def find_names(self) -> None:
        named = (Role.ALGORITHM, words.ALGORITHM_HEADINGS), (Role.PROBLEM, words.PROBLEM_HEADINGS)
        for role, headings in named:
            found = (self.table.find_column(heading) for heading in headings)
            at = next((at for at in found if at in self.open), None)
            if at is not None and not self.having(role):
                self.roles[at] = role
        texts = [at for at in self.open if self.content[at].is_text and not self._is_status(at)]
        if not self.having(Role.PROBLEM) and (at := self._unheaded_problems(texts)) is not None:
            self.roles[at] = Role.PROBLEM
        if not self.having(Role.PROBLEM):
            return
        if not self.having(Role.ALGORITHM):
            varying = [at for at in texts if at in self.open and not self._is_by_problem(at)]
            self.roles |= dict.fromkeys(varying[:1], Role.ALGORITHM)
        elif (
            len(self.having(Role.ALGORITHM)) == 1
            and Role.ALGORITHM not in self.hints.roles.values()
        ):
            # Such as a column "model" that describes the problem, in a wide table.
            (at,) = self.having(Role.ALGORITHM)
            if len(self.content[at].distinct) > 1 and self._is_by_problem(at):
                self.roles[at] = Role.FEATURE
        for at in self.open:
            # One problem in several sizes is several problems.
            sized = self.header[at].lower() in ("dimension", "dim", "d", "n", "size")
            if sized and not self._is_by_problem(at):
                self.roles[at] = Role.PROBLEM

    def _unheaded_problems(self, texts: list[int]) -> int | None:
        """The words that differ most, unless they recur where each row is a problem of its own."""
        at = max(texts, key=lambda at: len(self.content[at].distinct), default=None)
        repeats = self.having(Role.ALGORITHM) or any(own & words.REPETITION for own in self.words)
        if at is None or repeats or len(self.content[at].distinct) == len(self.content[at].cells):
            return at
        pairs = (
            set(zip(self.content[at].cells, self.content[x].cells, strict=True)) for x in texts
        )
        return at if any(len(each) > 0.9 * len(self.content[at].cells) for each in pairs) else None

    def find_remarks(self) -> None:
        known = {plain_word(name) for name in self.hints.features}
        for at in self.open:
            own, column = self.words[at], self.content[at]
            if self._is_status(at):
                self.roles[at] = Role.STATUS
            elif own & words.LIMIT and not column.is_text and len(column.distinct) == 1:
                self.roles[at] = Role.LIMIT
            elif plain_word(self.header[at]) in known:
                self.roles[at] = Role.FEATURE
            elif own & words.REMARKS and self._tells_of_failures(at):
                self.roles[at] = Role.STATUS
            elif self._is_bookkeeping(own):
                self.roles[at] = Role.IGNORED

    def _tells_of_failures(self, at: int) -> bool:
        """Such as a column of messages or of objectives, some of which are "out of memory"."""
        column = self.content[at].column
        return 0 < sum(map(words.tells_of_failure, column.words)) < len(column.texts)

    def find_summaries(self) -> list[int]:
        """A wide table's columns such as "Average", if they are what they are called."""
        labelled = [at for at, own in enumerate(self.table.columns) if is_summary_label(own.label)]
        others = [self.content[at].values for at in self.having(Role.RESULT) if at not in labelled]
        found = [
            at
            for at in (labelled if others and not self.is_long else ())
            if at not in self.given and sums_up(self.content[at].values, np.array(others))
        ]
        self.roles |= dict.fromkeys(found, Role.IGNORED)
        return found

    def _is_bookkeeping(self, own: set[str]) -> bool:
        """A seed, a date, or what was worked out from the results, such as the best of them."""
        if "best" in own and not self.is_long:
            return own.isdisjoint({"first", "fit", "improvement"})
        return bool(own & words.DERIVED) or own <= words.REPETITION | {"id", "random"}

    def find_one_result(self) -> list[int]:
        """A runtime, unless all runs took about as long; else a quality."""
        numeric = [at for at in self.open if not self.content[at].is_text]
        varying = [at for at in numeric if not self._is_by_problem(at)] or numeric

        def merit(at: int) -> int:
            sense = self.content[at].sense
            if sense == "runtime" and self.hints.sense in (None, "runtime"):
                return 1 if self.content[at].is_level else 4 + ("time" in self.header[at].lower())
            return 3 if sense and sense != "runtime" else 2 * bool(self.words[at] & words.RESULT)

        # Reading it will name the first cell that is no number.
        varying = varying or [at for at in self.open if self.content[at].sense]
        if self.having(Role.RESULT) or not varying:
            return []
        best = max(varying, key=merit)
        self.roles[best] = Role.RESULT
        return [best] if len(varying) > 1 and not merit(best) else []

    def find_algorithms(self) -> list[int]:
        """Each numeric column's name and content vote on whether it holds results."""
        numeric = [at for at in self.open if not self.content[at].is_text]
        if self.having(Role.ALGORITHM):
            self.roles |= dict.fromkeys(numeric, Role.RESULT)
            return []
        if alike := self._headed_by_a_measure(numeric):
            # Other measures of the same algorithms are not known beforehand either.
            names = (
                set().union(*(self.words[at] for at in alike)).difference(*words.MEASURES.values())
            )
            others = [at for at in numeric if self.words[at] & names and len(self.words[at]) > 1]
            self.roles |= dict.fromkeys(others, Role.IGNORED) | dict.fromkeys(alike, Role.RESULT)
            # A further name among them may be an algorithm whose heading lacks the unit.
            later = (at for at in numeric if at > alike[0] and at in self.open)
            return [
                at for at in later if not self.header[at].islower() and self._is_like(at, alike)
            ]
        possible = [at for at in numeric if not self._names_a_feature(at)]
        sure = self.having(Role.RESULT) + self._with_failures(possible)
        unsure = []
        if not sure and len(sure := self._alike(possible)) > 2 and not self.hints.features:
            # Sizes alone do not show where the features end.
            unsure = [at for at in sure[:1] if self.header[at].islower()]
        for at in (at for at in possible if at not in unsure):
            votes = 3 if at in sure else self._likeness(at, sure) + 2 * bool(self.hints.features)
            votes -= at not in sure and self._stands_apart(at, sure, possible)
            if votes > 0:
                self.roles[at] = Role.RESULT
            elif votes == 0:
                unsure.append(at)
        return unsure

    def _is_like(self, at: int, results: list[int]) -> bool:
        is_feature = self._names_a_feature(at) or self.content[at].sense or self.hints.features
        return not is_feature and self._likeness(at, results) > 0

    def _headed_by_a_measure(self, numeric: list[int]) -> list[int]:
        """Such as time_tabu and time_alns, but not service_time beside columns of algorithms."""
        possible = [at for at in numeric if not self._names_a_feature(at)]
        senses = {at: self.content[at].sense for at in possible}
        bare = [at for at in possible if not senses[at] and not self.words[at] & words.RESULT]
        for sense in filter(None, (self.hints.sense, *words.MEASURES)):
            alike = [at for at in possible if senses[at] == sense]
            rivals = self._with_failures(bare) if len(alike) > 1 else []
            if all(self.header[at].islower() for at in alike):
                rivals += [at for at in bare if not self.header[at].islower()][1:]
            if len(alike) > 1 and (not rivals or self._with_failures(alike)):
                return alike
        return []

    def finish(self) -> tuple[Role, ...]:
        for at in self.open:
            if self.is_long and self._tells_of_failures(at):
                self.roles[at] = Role.STATUS
                continue
            # What is measured in a run is not known beforehand, and so is no feature.
            own = self.words[at]
            measured = self.is_long and (own & words.RESULT or own <= words.MEASURES["runtime"])
            describes = self._is_by_problem(at) and not measured
            self.roles[at] = Role.FEATURE if describes else Role.IGNORED
        return tuple(self.roles[at] for at in range(self.table.width))

    def sense(self) -> Sense | None:
        results = self.having(Role.RESULT)
        if self.hints.sense or self.hints.cutoff:
            return self.hints.sense or "runtime"
        senses = {self.content[at].sense for at in results}
        if len(senses) == 1 and None not in senses:
            return senses.pop()
        if self.is_long and any("obj" in self.header[at].lower() for at in results):
            return None
        if unit_column(self.table) is not None:
            return "runtime"
        about = words.sense_of(self.table.title) or words.sense_of(Path(self.table.file or "").stem)
        marked = [*results, *self.having(Role.STATUS) * (not self.is_long)]
        timed = any(words.means_timeout(cell) for at in marked for cell in self.content[at].words)
        limit = self._limit(results)
        return about or ("runtime" if timed or (limit or 0) > 100 else None)

    def _limit(self, columns: list[int]) -> float | None:
        return guess_limit(np.concatenate([[], *(self.content[at].values for at in columns)]))

    def _with_failures(self, columns: list[int]) -> list[int]:
        """Those with words for failures, or with the value that timeouts are logged as."""
        worded = [at for at in columns if self.content[at].has_failures]
        # Beside measured runtimes, whole numbers that end at a round one are more likely sizes.
        timed = [at for at in columns if not self.content[at].is_whole]
        timed = timed if len(timed) > 1 and self._limit(timed) else columns
        limits = [limit for at in timed if (limit := self._limit([at])) and limit > 1]
        limit = self.hints.cutoff or max(limits, key=lambda x: (limits.count(x), x), default=np.nan)
        sure = worded + [at for at in timed if self.content[at].stops_at(limit)]
        # A feature may be infinite too.
        endless = [at for at in columns if np.isinf(self.content[at].values).any()]
        return sure + [at for at in endless if self._likeness(at, sure) >= 0]

    def _stands_apart(self, at: int, results: list[int], possible: list[int]) -> bool:
        """Whether a column that is unlike the results lies between it and them."""
        nearest = min(results, key=lambda other: abs(other - at), default=at)
        between = range(min(at, nearest) + 1, max(at, nearest))
        return any(other not in possible or self._likeness(other, results) < 0 for other in between)

    def _alike(self, columns: list[int]) -> list[int]:
        """The longest run of neighbours that are of one size, the last if several are as long."""
        runs: list[list[int]] = []
        for at in columns:
            if runs and runs[-1][-1] == at - 1 and self._likeness(at, runs[-1]) > 0:
                runs[-1].append(at)
            else:
                runs.append([at])
        longest = max(reversed(runs), key=len, default=[])
        return longest if len(longest) > 1 else []

    def _likeness(self, at: int, results: list[int]) -> int:
        own, others = self.content[at], [self.content[other] for other in results]
        if not others:
            return 0
        low, high = min(each.bottom for each in others), max(each.top for each in others)
        capitals = any(map(str.islower, self.header)) and not any(
            self.header[x].islower() for x in results
        )
        return (
            (1 if low <= own.middle <= high else -1)
            + (min(results) < at < max(results))
            - 2 * (own.is_whole and not any(each.is_whole for each in others))
            - 2 * (own.top <= 1 and all(each.middle > 1 for each in others))
            + capitals * (-1 if self.header[at].islower() else 1)
        )

    def _names_a_feature(self, at: int) -> bool:
        column = self.content[at]
        if column.has_failures:
            return False
        named = self.words[at] & words.FEATURE and "-" not in self.header[at]
        lettered = self.header[at] in ("d", "k", "m", "N") and column.is_whole
        flag = column.is_flag and not self.content[at].sense
        return bool(named or lettered or flag or self.header[at].startswith("#"))

    def _is_status(self, at: int) -> bool:
        column, own = self.content[at], self.words[at]
        if words.heads_exit_codes(self.header[at]) or (
            own & words.ERRORS and self._lists_errors(at)
        ):
            return True
        flags = words.STATUS | words.FAILURE_FLAGS | (words.CHECKS if self._is_timed else set())
        if column.is_flag:
            return bool(own & flags)
        if not column.words or len(column.words) < len(column.distinct) / 2:
            return False
        if all(cross_value(cell) is not None for cell in column.words):
            return bool(own & flags)
        telling = any(map(words.means_solved, column.words))
        return (
            "status" in own
            or (telling and any(map(words.means_failure, column.words)))
            or (telling and bool(own & (words.STATUS | {"result"})))
        )

    def _lists_errors(self, at: int) -> bool:
        """Whether a column such as "error" tells of failures, and is no quality or feature."""
        column = self.content[at]
        if column.column.is_numeric:
            return self._is_timed and column.distinct <= words.EXIT_CODES
        texts = column.column.texts
        return any(words.means_no_error(text) or words.tells_of_failure(text) for text in texts)

    def _is_by_problem(self, at: int) -> bool:
        if not (keys := [self.content[key].cells for key in self.having(Role.PROBLEM)]):
            return not self.having(Role.ALGORITHM)
        stated = {row for row in zip(*keys, self.content[at].cells, strict=True) if row[-1]}
        return len(stated) == len({row[:-1] for row in stated})
