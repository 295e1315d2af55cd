"""The `advise` commands: which algorithm to use, why, and how well that advice does."""

import click

from fca.commands.advise import advice, evidence, features, function, measuring

command = click.Group(
    "advise",
    [
        advice.recommend,
        function.estimate,
        function.run,
        evidence.rules,
        evidence.evaluate,
        features.features,
        features.kinds,
        features.conflicts,
        features.discover,
        measuring.benchmark,
        measuring.regenerate,
    ],
    help="Recommend an algorithm from benchmark results, and say why.",
)
