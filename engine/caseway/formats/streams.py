"""The bytes of a file that may be gzipped or zipped, within the limits on unpacked size."""

import gzip
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any

from caseway import progress
from caseway.errors import CasewayError

GIGABYTE = 2**30
MAX_STREAMED_BYTES = 64 * GIGABYTE
MAX_LOADED_BYTES = 8 * GIGABYTE
"""For formats that are held in memory whole."""
MAX_PACKING_RATIO = 600
"""Real logs shrink up to about a hundredfold, and a run of one byte a thousandfold."""
_RATIO_APPLIES_FROM = 2**27
_BLOCK = 2**22


@dataclass(frozen=True)
class Source:
    """A file, or one member of a zip file."""

    path: Path
    member: str = ""

    @property
    def name(self) -> str:
        """As messages call it."""
        return f"{self.member} in {self.path.name}" if self.member else self.path.name

    @property
    def suffix(self) -> str:
        """Its extension in lower case, without '.gz'."""
        return PurePosixPath((self.member or self.path.name).lower().removesuffix(".gz")).suffix


def sources_in(path: Path) -> list[Source]:
    """The files of a folder or a zip file in order of name, or else the file itself."""
    if path.is_dir():
        files = [file for file in sorted(path.iterdir()) if file.is_file()]
        return [Source(file) for file in files if not _is_hidden(file.name)]
    if path.suffix.lower() != ".zip":
        return [Source(path)]
    with _unpacking(path.name), zipfile.ZipFile(path) as archive:
        names = sorted(entry.filename for entry in archive.infolist() if not entry.is_dir())
    return [Source(path, name) for name in names if not _is_hidden(PurePosixPath(name).name)]


def as_source(file: Path | Source) -> Source:
    """A source as it is, or the one file that a path stands for."""
    if isinstance(file, Source):
        return file
    sources = sources_in(file)
    if len(sources) != 1:
        raise CasewayError(f"{file.name} holds {len(sources)} files, where one is needed.")
    return sources[0]


def blocks(
    file: Path | Source, size: int = _BLOCK, limit: int = MAX_STREAMED_BYTES
) -> Iterator[tuple[bytes, float]]:
    """The unpacked content block by block, each with the share of the file read so far."""
    source = as_source(file)
    with _unpacking(source.name), ExitStack() as stack:
        packed = stack.enter_context(source.path.open("rb"))
        packed_size = os.fstat(packed.fileno()).st_size
        stream: Any = packed
        begin = 0
        if source.member:
            archive = stack.enter_context(zipfile.ZipFile(packed))
            entry = archive.getinfo(source.member)
            if entry.flag_bits & 1:
                raise CasewayError(f"{source.name} is protected by a password. Unpack it first.")
            check_size(source.name, entry.file_size, entry.compress_size, limit)
            stream = stack.enter_context(archive.open(entry))
            begin, packed_size = entry.header_offset, entry.compress_size
        check_size(source.name, packed_size, packed_size, limit)
        # By content, since browsers unpack downloads and keep the name.
        if stream.peek(2).startswith(b"\x1f\x8b"):
            stream = stack.enter_context(gzip.GzipFile(fileobj=stream))
        unpacked = 0
        while block := stream.read(size):
            progress.checkpoint()
            unpacked += len(block)
            consumed = packed.tell() - begin
            check_size(source.name, unpacked, consumed, limit)
            yield block, min(1.0, consumed / max(1, packed_size))


def read_bytes(file: Path | Source, limit: int = MAX_LOADED_BYTES) -> bytes:
    """The whole unpacked content."""
    source = as_source(file)
    # A plain file comes in one block, which need not be copied again.
    size = max(_BLOCK, source.path.stat().st_size)
    return b"".join(block for block, _ in blocks(source, size, limit))


def head(file: Path | Source, size: int = 2**16) -> bytes:
    """The first unpacked bytes, for telling formats apart."""
    return next(blocks(file, size), (b"",))[0]


def check_size(name: str, unpacked: int, packed: int, limit: int = MAX_LOADED_BYTES) -> None:
    if unpacked > limit:
        raise CasewayError(
            f"{name} is larger than the limit of {limit / GIGABYTE:g} GB unpacked. "
            "Export a shorter period or fewer columns."
        )
    if unpacked > max(_RATIO_APPLIES_FROM, MAX_PACKING_RATIO * packed):
        raise CasewayError(
            f"{name} unpacks to more than {MAX_PACKING_RATIO} times its size, which is the limit. "
            "If you trust it, unpack it first."
        )


@contextmanager
def writing(path: Path) -> Iterator[IO[bytes]]:
    """A new file, gzipped if its name ends in '.gz'. The same content gives the same bytes."""
    with ExitStack() as stack:
        file: Any = stack.enter_context(path.open("wb"))
        if path.suffix.lower() == ".gz":
            file = stack.enter_context(gzip.GzipFile("", "wb", 3, file, mtime=0))
        yield file


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$"))


@contextmanager
def _unpacking(name: str) -> Iterator[None]:
    try:
        yield
    except EOFError:
        raise CasewayError(
            f"{name} ends early: the compressed file is truncated. Copy it again."
        ) from None
    except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, NotImplementedError) as error:
        raise CasewayError(
            f"{name} cannot be unpacked; it may be damaged or truncated ({error})."
        ) from None
