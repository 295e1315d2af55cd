import doctest
import shutil

import pytest

import fca
from tests.fca.test_files import EXAMPLES

NAMES = [name for name in fca.__all__ if "advisor" not in getattr(fca, name).__module__]


@pytest.mark.parametrize("name", NAMES)
def test_the_example_of_each_public_name_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(EXAMPLES, tmp_path / "examples"))
    names = {public: getattr(fca, public) for public in NAMES}
    test = doctest.DocTestParser().get_doctest(names[name].__doc__, names, name, None, 0)
    assert test.examples and not doctest.DocTestRunner().run(test).failed
