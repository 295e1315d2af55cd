"""The files of a folder or an archive. Archives are read in memory and never unpacked to disk."""

import bz2
import gzip
import io
import lzma
import os
import posixpath
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any, cast

from solver.runtime.errors import InputError
from solver.runtime.files import decode, read_bytes
from solver.runtime.progress import Progress
from solver.tables.reading import TABLE_SUFFIXES

MAX_UNPACKED_BYTES = 2**30
MAX_MEMBER_BYTES = 2**28
# Logs pack about 8 to 1. An archive that passes this ratio and the size below is refused.
MAX_PACKING_RATIO = 200
# A tar states no total, so only this much is held in memory until its end shows that it fits.
UNCHECKED_BYTES = 2**26
MAX_FILES = 200_000
MAX_NESTING = 3

ARCHIVES = (".zip", ".tar", ".tgz", ".tbz2", ".txz", ".tar.gz", ".tar.bz2", ".tar.xz")
_LOGS = (".info", ".json", ".dat", ".tdat")
_WANTED = (*_LOGS, ".arff", "description.txt", *TABLE_SUFFIXES, *ARCHIVES)
_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZ": bz2.open,
    b"\xfd7": lzma.open,
}
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile)


@dataclass
class Allowance:
    """Holds an archive of `packed` bytes, with the archives inside it, to the limits."""

    packed: int
    unpacked: int = 0
    files: int = 0

    def spend(self, size: int, archive: str) -> None:
        self.unpacked += size
        self.files += 1
        if self.files > MAX_FILES:
            raise InputError(f"holds more than the limit of {MAX_FILES:,} files", archive)
        if self.unpacked > MAX_UNPACKED_BYTES or size > MAX_MEMBER_BYTES:
            limit = f"{MAX_UNPACKED_BYTES >> 20:,} MiB, or {MAX_MEMBER_BYTES >> 20} MiB a file"
        elif self.unpacked > max(UNCHECKED_BYTES, MAX_PACKING_RATIO * self.packed):
            limit = f"{MAX_PACKING_RATIO} times its size"
        else:
            return
        cause = f"unpacks to more than the limit of {limit}; unpack it and import the folder"
        raise InputError(cause, archive)


@dataclass
class FileSet:
    """The files that may hold results, by their path with slashes below `location`."""

    location: str
    files: dict[str, Callable[[], bytes]]
    allowance: Allowance | None = None
    depth: int = 0

    def named(self, *endings: str) -> list[str]:
        return sorted(name for name in self.files if name.lower().endswith(endings))

    def beside(self, name: str, relative: str) -> str | None:
        """The file that an index refers to, which was perhaps written on Windows."""
        path = posixpath.join(posixpath.dirname(name), relative.replace("\\", "/"))
        path = posixpath.normpath(path)
        return path if path in self.files else self._any_case.get(path.lower())

    def label(self, name: str) -> str:
        return f"{self.location}/{name}"

    def text(self, name: str) -> str:
        return decode(self.files[name](), self.label(name))

    def open_inner(self, name: str, progress: Progress) -> "FileSet":
        if self.allowance is None:
            return open_archive(Path(self.location, name), progress)
        if self.depth >= MAX_NESTING:
            cause = f"archives are nested deeper than the limit of {MAX_NESTING}"
            raise InputError(cause, self.label(name))
        inner = FileSet(self.label(name), {}, self.allowance, self.depth + 1)
        return _unpacked(io.BytesIO(self.files[name]()), inner, progress)

    @cached_property
    def _any_case(self) -> dict[str, str]:
        return {name.lower(): name for name in self.files}


def open_folder(folder: Path, progress: Progress) -> FileSet:
    def refuse(error: OSError) -> None:
        raise InputError(f"cannot be read: {error.strerror}", error.filename)

    source = FileSet(str(folder), {})
    seen = 0
    for parent, _, names in os.walk(folder, onerror=refuse):
        progress.check()
        seen += len(names) + 1
        if seen > MAX_FILES:
            raise InputError(f"holds more than the limit of {MAX_FILES:,} files", folder)
        for path in (Path(parent, name) for name in names if _is_wanted(name)):
            if path.is_file():
                read = partial(read_bytes, path)
                source.files[path.relative_to(folder).as_posix()] = read
    return source


def open_archive(path: Path, progress: Progress) -> FileSet:
    try:
        with path.open("rb") as stream:
            allowance = Allowance(path.stat().st_size)
            return _unpacked(stream, FileSet(str(path), {}, allowance, 1), progress)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", path) from error


def _unpacked(stream: IO[bytes], source: FileSet, progress: Progress) -> FileSet:
    start = stream.read(512)
    stream.seek(0)
    if not start:
        raise InputError("is empty", source.location)
    if start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        raise InputError("is a web page, not an archive; download it again", source.location)
    members = _zip_members if start.startswith(b"PK") else _tar_members

    def spend(size: int) -> None:
        progress.check()
        cast(Allowance, source.allowance).spend(size, source.location)

    try:
        for name, content in members(stream, spend):
            progress.check()
            path = posixpath.normpath(name.replace("\\", "/")).lstrip("/")
            source.files[path] = partial(bytes, content)
    except InputError:
        raise
    # zipfile raises the last three for passwords, rare compressions and garbled names.
    except (*_DAMAGE, RuntimeError, NotImplementedError, ValueError) as error:
        cause = f"is cut short, damaged or not a zip or tar archive ({error})"
        if "encrypted" in str(error):
            cause = "needs a password; unpack it and import the folder"
        raise InputError(cause, source.location) from error
    return source


def _zip_members(stream: IO[bytes], spend: Callable[[int], None]) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(stream) as archive:
        members = [member for member in archive.infolist() if _is_wanted(member.filename)]
        for member in members:
            spend(member.file_size)
        for member in members:
            with archive.open(member) as content:
                yield member.filename, content.read(member.file_size)


def _tar_members(stream: IO[bytes], spend: Callable[[int], None]) -> Iterator[tuple[str, bytes]]:
    with ExitStack() as stack:
        decompress = _DECOMPRESSORS.get(stream.read(2))
        stream.seek(0)
        plain = _CappedReads(stack.enter_context(decompress(stream)) if decompress else stream)
        archive = stack.enter_context(tarfile.open(fileobj=cast(IO[bytes], plain), mode="r:"))

        def read(member: tarfile.TarInfo) -> tuple[str, bytes]:
            return member.name, cast(IO[bytes], archive.extractfile(member)).read()

        wanted, postponed = 0, []
        for member in archive:
            spend(max(member.size, 0) + member.offset_data - member.offset)
            if member.isfile() and _is_wanted(member.name):
                wanted += max(member.size, 0)
                if wanted <= UNCHECKED_BYTES:
                    yield read(member)
                else:
                    postponed.append(member)
        # A checksum is tested only at the end of the stream.
        while padding := plain.read(2**20):
            spend(len(padding))
        yield from map(read, postponed)


class _CappedReads:
    """tarfile reads a header of any stated length at once, before its size can be refused."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.seek, self.tell, self.seekable = stream.seek, stream.tell, stream.seekable

    def read(self, size: int) -> bytes:
        if not 0 <= size <= MAX_MEMBER_BYTES:
            raise tarfile.ReadError("a header is too long")
        return self._stream.read(size)


def _is_wanted(name: str) -> bool:
    """macOS adds a `._name` twin of every file, and Excel a `~$name` one of an open workbook."""
    return name.lower().endswith(_WANTED) and not posixpath.basename(name).startswith(("._", "~$"))
