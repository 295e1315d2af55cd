import unittest

import dimod
import dimod.testing
import pytest

from solver.sampler import HBOASampler


@dimod.testing.load_sampler_bqm_tests(HBOASampler)
class TestByDimod(unittest.TestCase):
    def test_interface(self):
        dimod.testing.assert_sampler_api(HBOASampler())


@pytest.mark.parametrize("vartype", ["SPIN", "BINARY"])
def test_every_read_finds_the_ground_state(vartype):
    model = dimod.generators.gnp_random_bqm("abcdefghij", 0.5, vartype, random_state=1)
    start = dict.fromkeys(model.variables, 1)
    samples = HBOASampler().sample(model, num_reads=2, seed=1, initial_states=start)
    assert list(samples.record.energy) == [dimod.ExactSolver().sample(model).first.energy] * 2


def test_a_parameter_of_another_sampler_is_passed_over_with_a_warning():
    with pytest.warns(dimod.exceptions.SamplerUnknownArgWarning):
        samples = HBOASampler().sample_ising({"a": 1}, {}, chain_strength=2)
    assert samples.first.sample == {"a": -1}


def test_none_stands_for_a_default():
    model = dimod.BQM({"a": -1}, {}, 0, "BINARY")
    defaults = dict.fromkeys(HBOASampler().parameters)
    assert HBOASampler().sample(model, **defaults).first.energy == -1
