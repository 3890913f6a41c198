"""Finding whole records in any part of a WARC file, whatever damage lies between them.

WARC parsers inflate every record, stop for good at a corrupt one, and end a cut-off file in
silence, with half a page. So records are framed here, and only whole ones reach the parser.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

from stringzilla import find
from zlib_ng import zlib_ng as zlib

# Common Crawl cuts pages at 5 MiB. A record past this size is counted and never held in memory.
LARGEST_RECORD = 32 << 20
GZIP = zlib.MAX_WBITS + 16
HEAD = 2048  # enough for the headers of nearly every record
STEP = 1 << 16
RECORD_END = b"\r\n\r\n"
LENGTH = re.compile(rb"\ncontent-length: *(\d{1,15})\s", re.IGNORECASE)
RESPONSE = re.compile(rb"\nwarc-type: *response", re.IGNORECASE)
TARGET = re.compile(rb"\nwarc-target-uri: *<?([^\r\n>]*)", re.IGNORECASE)


InflateError: Any = zlib.error  # its stubs don't declare it a class


class GzippedAsOne(Exception):
    """The file is one long gzip stream, in which no record can be reached without the rest."""


class _Corrupt(Exception):
    pass


class _RanOut(Exception):
    pass


class Window:
    """The bytes of a stream that are still needed, addressed by their place in the file."""

    def __init__(self, chunks: Iterator[bytes], offset: int, mark: bytes) -> None:
        self.start = self.end = offset
        self._chunks, self._mark = chunks, mark
        self._data = bytearray()
        self._marks: list[int] = []

    def reaches(self, offset: int) -> bool:
        while self.end < offset:
            chunk = next(self._chunks, None)
            if chunk is None:
                return False
            place = max(-1, len(self._data) - len(self._mark))  # a mark may lie across two chunks
            self._data += chunk
            self.end += len(chunk)
            while (place := find(self._data, self._mark, place + 1)) >= 0:
                self._marks.append(self.start + place)
        return True

    def read(self, offset: int, size: int) -> bytearray:
        self.reaches(offset + size)
        return self._data[offset - self.start : offset - self.start + size]

    def marks(self, first: int, last: int) -> list[int]:
        """Where a record may begin, between these offsets."""
        self.reaches(last + len(self._mark))
        return self._marks[bisect_left(self._marks, first) : bisect_right(self._marks, last)]

    def those_after(self, ending: bytes, offsets: list[int]) -> list[int]:
        return [each for each in offsets if self._data.endswith(ending, 0, each - self.start)]

    def release(self, offset: int) -> None:
        """Forget what lies before `offset`."""
        offset = max(self.start, min(offset, self.end))
        del self._data[: offset - self.start]
        self.start = offset
        del self._marks[: bisect_left(self._marks, offset)]


class Records:
    """Reads an uncompressed file. `offset` is where the first record not yet read begins."""

    MARK = b"WARC/1."

    def __init__(self, chunks: Iterator[bytes], offset: int, wanted: Callable[[str], bool]) -> None:
        self.offset = offset
        self.window = Window(chunks, offset, self.MARK)
        self.skipped: Counter[str] = Counter()
        self.whole = 0  # how many records were sound
        self._wanted = wanted

    def align(self, end: int) -> bool:
        """Move to the first record that begins before `end`, if there is one."""
        found = self._find_record(self.offset, end)
        self.offset = self.offset if found is None else found
        return found is not None

    def read(self, end: int, at_end_of_file: Callable[[], bool]) -> Iterator[bytes]:
        """The records that begin before `end`, until the bytes run out."""
        while self.offset < end and self.window.reaches(self.offset + 1):
            self.window.release(self.offset)
            try:
                record, self.offset = self._take()
            except (_Corrupt, _RanOut) as trouble:
                if not self._recover(isinstance(trouble, _RanOut), at_end_of_file):
                    return
                continue
            self.whole += 1
            if record:
                yield record

    def _recover(self, ran_out: bool, at_end_of_file: Callable[[], bool]) -> bool:
        """Step over a corrupt record. One that was only cut off must wait for its other half."""
        if ran_out and not at_end_of_file():
            return False
        following = self._find_record(max(self.offset + 1, self.window.start))
        if following is None:
            # Some downloaders fill a file with zeros first.
            padded = not any(self.window.read(self.window.start, STEP)[-8:])
            if ran_out or padded or not at_end_of_file():
                return False
            following = self.window.end
        self.skipped["corrupt_record"] += 1
        self.offset = following
        return True

    def _find_record(self, offset: int, end: float = float("inf")) -> int | None:
        window = self.window
        while offset < end and window.reaches(offset + 1):
            window.release(offset - 8)
            for mark in window.marks(offset, offset + STEP):
                if mark < end and _declared_size(self._head(mark, 8 * HEAD)):
                    return mark
            offset += STEP
        return None

    def _head(self, offset: int, size: int) -> bytes:
        return bytes(self.window.read(offset, size))

    def _take(self) -> tuple[bytes | None, int]:
        """The record at `offset`, unless it is passed over, and where the next one begins."""
        window, head = self.window, self._head(self.offset, 8 * HEAD)
        size = _declared_size(head)
        if not size:
            cut_off = self.MARK.startswith(head[: len(self.MARK)]) and RECORD_END not in head
            raise _RanOut if cut_off and len(head) < 8 * HEAD else _Corrupt
        following = self.offset + size
        if size > LARGEST_RECORD:
            # Not by its length, which may be the very thing that is corrupt.
            if (found := self._find_record(self.offset + 1)) is None and window.end < following:
                raise _RanOut
            self.skipped["too_large"] += 1
            return None, found or following
        if not window.reaches(following):
            raise _RanOut
        record = bytes(window.read(self.offset, size))
        if not record.endswith(RECORD_END):
            raise _Corrupt
        spare = window.read(following, 16)
        return record, following + len(spare) - len(spare.lstrip(b"\r\n"))


class GzippedRecords(Records):
    """Reads the usual file, in which each record is a gzip member of its own."""

    MARK = b"\x1f\x8b\x08"

    def _head(self, offset: int, size: int) -> bytes:
        try:
            return zlib.decompressobj(GZIP).decompress(self.window.read(offset, size), size // 2)
        except InflateError:
            return b""

    def _take(self) -> tuple[bytes | None, int]:
        head = self._head(self.offset, HEAD)
        size = _declared_size(head)
        if 0 < size <= LARGEST_RECORD:
            headers = head.partition(RECORD_END)[0]
            is_page, target = RESPONSE.search(headers), TARGET.search(headers)
            unwanted = not is_page or (target and not self._wanted(as_url(target[1])))
            if unwanted and (following := self._end_by_trailer(size)):
                self.skipped["other_site"] += bool(is_page)
                return None, following
        return self._inflate(size)

    def _end_by_trailer(self, size: int) -> int | None:
        """Where this record ends, found without inflating it, which is most of the saving.

        A gzip member closes with its inflated size, and is hardly larger than that. So the true
        end is among the marks in that reach that follow this size. If there is just one such, no
        page can have planted it.
        """
        reach = self.offset + size + size // 8 + 512
        marks = self.window.marks(self.offset + 1, reach)
        ends = self.window.those_after(size.to_bytes(4, "little"), marks)
        return ends[0] if ends and ends == marks[:1] and self.window.end > reach else None

    def _inflate(self, declared: int) -> tuple[bytes | None, int]:
        inflater, offset, size, parts = zlib.decompressobj(GZIP), self.offset, 0, []
        while not inflater.eof:
            chunk = self.window.read(offset, STEP // 2)
            if not chunk:
                raise _RanOut
            try:
                parts.append(inflater.decompress(chunk))
            except InflateError as error:
                raise _Corrupt from error
            offset += len(chunk) - len(inflater.unused_data)
            size += len(parts[-1])
            if size > LARGEST_RECORD:
                if self.offset == 0 and 0 < declared <= LARGEST_RECORD:
                    raise GzippedAsOne
                parts.clear()
                self.window.release(offset)
        if size > LARGEST_RECORD:
            self.skipped["too_large"] += 1
            return None, offset
        record = b"".join(parts)
        if record and not record.lstrip().startswith(b"WARC/"):
            raise _Corrupt
        return record, offset


def open_records(
    chunks: Iterator[bytes], offset: int, wanted: Callable[[str], bool], name: str, aligned: bool
) -> Records:
    """A file's name tells its form only where its bytes can't: in the middle of a record."""
    first = next(chunks, b"")
    gzipped = not name.lower().endswith(".warc")
    if aligned and first.startswith((b"WARC", b"\x1f\x8b")):
        gzipped = not first.startswith(b"WARC")
    return (GzippedRecords if gzipped else Records)(chain([first], chunks), offset, wanted)


def as_url(target: bytes) -> str:
    """WARC 1.0 showed the address in angle brackets, and wget writes it so."""
    return target.decode(errors="replace").strip().strip("<>")


def _declared_size(head: bytes) -> int:
    """The size of the record that begins so, by its headers; 0 if it is no record."""
    headers_end = head.find(RECORD_END)
    length = head.startswith(b"WARC/") and LENGTH.search(head, 0, headers_end + 2)
    return headers_end + int(length[1]) + 2 * len(RECORD_END) if length else 0
