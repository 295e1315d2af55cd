import sys


def test_only_the_bbob_functions_need_coco_and_they_say_so(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "cocoex", None)
    assert cli("advise", "recommend", "separability=high", "-d", 5, "--json").records[0]["best"]
    options = "--dimensions", 2, "--functions", 1, "--workers", 1
    refused = cli("advise", "benchmark", "SciPy-DE", *options, status=2)
    assert "pip install 'hboa-studio[bbob]'" in refused.stderr
