import ctypes
import sys

import pytest

from gui import launch
from solver.runtime.errors import InputError

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems always have both")


def test_without_a_display_it_points_to_the_commands(cli, monkeypatch):
    for name in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    message = cli(status=2).output
    assert "no display" in message and "hboa-studio --help" in message


def test_a_missing_library_is_named_with_the_command_that_installs_it(monkeypatch):
    def load(_path):
        raise OSError("libxcb-icccm.so.4: cannot open shared object file: No such file")

    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.setattr(ctypes, "CDLL", load)
    with pytest.raises(
        InputError, match=r"(?s)libxcb-icccm\.so\.4.*apt-get install.*libxcb-icccm4"
    ):
        launch.launch(None)
