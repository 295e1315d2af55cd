"""The `advise` commands: which algorithm to use, why, and how well that advice does."""

import click

from fca.commands.advise import (
    advice,
    biases,
    discovering,
    evidence,
    features,
    function,
    measuring,
    studies,
    suggesting,
)

command = click.Group(
    "advise",
    [
        advice.recommend,
        function.estimate,
        function.run,
        evidence.rules,
        evidence.lattice,
        evidence.evaluate,
        biases.biases,
        features.features,
        features.kinds,
        discovering.unexplained,
        discovering.conflicts,
        suggesting.suggest,
        discovering.difference,
        discovering.discover,
        studies.import_,
        studies.studies,
        studies.archive,
        measuring.benchmark,
        measuring.regenerate,
    ],
    help="Recommend an algorithm from benchmark results, and say why.",
)
