"""A small archive in COCO's layout, served on the loopback interface."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import unquote

import pytest

from tests.performance.writers import coco_files, tarred


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = unquote(self.path).removeprefix("/bbob/")
        self.server.asked.append(path)
        if path not in self.server.files:
            self.send_error(404)
            return
        self.send_response(200)
        self.end_headers()
        self.wfile.write(self.server.files[path])

    def log_message(self, *_):
        pass


@pytest.fixture
def archive(monkeypatch, tmp_path):
    """The server, with its `files` and the paths that it was `asked` for."""
    server = HTTPServer(("127.0.0.1", 0), Handler)
    address = f"http://127.0.0.1:{server.server_port}/bbob"
    names = {"2009/Climber_noiseless.tgz": "Climber", "2020/Climber (tuned).tgz": "Tuned"}
    files = {path: tarred(coco_files(algorithm)) for path, algorithm in names.items()}
    entries = [(path, hashlib.sha256(content).hexdigest(), 1) for path, content in files.items()]
    index = [("_url_", address), entries[0], entries[1][:2]]
    server.files, server.asked = files | {"coco_archive_definition.txt": repr(index).encode()}, []
    monkeypatch.setenv("HBOA_STUDIO_COCO_ARCHIVE", address)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(
        "fca.advisor.performance.coco_archive.download_folder", lambda: tmp_path / "cache"
    )
    thread = threading.Thread(target=server.serve_forever, args=[0.01])
    thread.start()
    yield server
    server.shutdown()
    server.server_close()
    thread.join()
