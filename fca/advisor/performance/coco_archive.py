"""COCO's public archive of benchmark results. Nothing is fetched unless the user asks."""

import ast
import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import quote

import platformdirs

from fca.advisor.performance.sources import ARCHIVES, MAX_UNPACKED_BYTES
from solver.runtime.errors import InputError
from solver.runtime.files import decode, read_bytes, system_reason
from solver.runtime.progress import Progress
from solver.runtime.saving import make_folder, saving

ADDRESS = "https://numbbo.github.io/data-archive/data-archive/bbob"
INDEX = "coco_archive_definition.txt"
MAX_INDEX_BYTES = 2**21
PATIENCE_SECONDS = 15


class DataSet(NamedTuple):
    """`path` is below the archive's address. The index may leave out the size."""

    path: str
    sha256: str
    kilobytes: int | None

    @property
    def name(self) -> str:
        return re.sub(r"(\.tar)?\.\w+$", "", PurePosixPath(self.path).name)

    @property
    def year(self) -> str:
        return PurePosixPath(self.path).parent.name


class Unreachable(InputError):
    """The archive gave no answer, or an error."""


def download_folder() -> Path:
    cache = os.environ.get("HBOA_STUDIO_CACHE")
    return Path(cache or platformdirs.user_cache_path("hboa-studio"), "coco")


class CocoArchive:
    """The archive at an address, with its cache. HBOA_STUDIO_COCO_ARCHIVE names another one."""

    def __init__(self, address: str | None = None) -> None:
        address = address or os.environ.get("HBOA_STUDIO_COCO_ARCHIVE") or ADDRESS
        self.address = address.rstrip("/")
        if not self.address.startswith(("https://", "http://")):
            raise InputError("an archive's address starts with https://", self.address)
        self._cache = download_folder()

    def data_sets(self, progress: Progress | None = None) -> list[DataSet]:
        """As the archive lists them now, or as it last did if it cannot be reached."""
        saved = self._cache / f"index-{hashlib.sha256(self.address.encode()).hexdigest()[:16]}.txt"
        try:
            index = b"".join(self._fetch(INDEX, MAX_INDEX_BYTES, progress or Progress()))
        except Unreachable:
            if not saved.is_file():
                raise
            return _parse_index(read_bytes(saved), str(saved))
        listed = _parse_index(index, f"{self.address}/{INDEX}")
        make_folder(self._cache)
        with saving(saved) as scratch:
            scratch.write_bytes(index)
        return listed

    def is_cached(self, data_set: DataSet) -> bool:
        return self._file(data_set).is_file()

    def download(
        self, data_sets: Sequence[DataSet], progress: Progress | None = None
    ) -> list[Path]:
        """Their files in the cache. One is fetched unless it is there with the right checksum."""
        progress = progress or Progress()
        done, total = 0, 1000 * sum(each.kilobytes or 0 for each in data_sets)
        for data_set in data_sets:
            progress.check()
            file, digest = self._file(data_set), hashlib.sha256()
            if file.is_file() and hashlib.sha256(read_bytes(file)).hexdigest() == data_set.sha256:
                done += file.stat().st_size
                continue
            make_folder(file.parent)
            with saving(file) as scratch, scratch.open("wb") as stream:
                for block in self._fetch(data_set.path, MAX_UNPACKED_BYTES, progress):
                    digest.update(block)
                    done += stream.write(block)
                    progress.report(f"Downloading {data_set.name}", min(done, total), total or None)
                if digest.hexdigest() != data_set.sha256:
                    cause = "does not match its checksum, so it was not kept; try again"
                    raise InputError(cause, data_set.path)
        return [*map(self._file, data_sets)]

    def _file(self, data_set: DataSet) -> Path:
        name = re.sub(r"[^\w.+()-]", "_", PurePosixPath(data_set.path).name)
        return self._cache / data_set.sha256[:16] / name

    def _fetch(self, path: str, limit: int, progress: Progress) -> Iterator[bytes]:
        from http.client import HTTPException
        from urllib.request import urlopen

        address, size = f"{self.address}/{quote(path)}", 0
        try:
            with urlopen(address, timeout=PATIENCE_SECONDS) as reply:
                while block := reply.read1(2**18):
                    progress.check()
                    if (size := size + len(block)) > limit:
                        raise InputError(f"is larger than the limit of {limit >> 20} MiB", address)
                    yield block
        except InputError:
            raise
        except (OSError, HTTPException, ValueError) as error:
            reason = getattr(error, "reason", error)
            raise Unreachable(f"cannot be fetched: {system_reason(reason)}", address) from error


def matching(data_sets: Iterable[DataSet], wanted: str) -> list[DataSet]:
    """Those of exactly that name or path, or else those with it in their path."""
    wanted, data_sets = wanted.casefold(), list(data_sets)
    exact = [each for each in data_sets if wanted in (each.name.casefold(), each.path.casefold())]
    return exact or [each for each in data_sets if wanted in each.path.casefold()]


def _parse_index(content: bytes, file: str) -> list[DataSet]:
    """A Python list of (path, SHA-256, size in kB), and perhaps ("_url_", address)."""
    unparsable = SyntaxError, MemoryError, RecursionError
    with suppress(*unparsable, ValueError, TypeError, LookupError, AttributeError):
        entries = [e for e in ast.literal_eval(decode(content, file).strip()) if e[0] != "_url_"]
        listed = [
            DataSet(path, sha.lower(), int(rest[0]) if rest else None)
            for path, sha, *rest in entries
        ]
        if all(re.fullmatch("[0-9a-f]{64}", each.sha256) for each in listed):
            return [each for each in listed if each.path.lower().endswith(ARCHIVES)]
    raise InputError("is not the index of a COCO archive", file)
