"""A long download as a binary stream, which picks up where the connection broke."""

import hashlib
import io
from collections.abc import Iterator, Mapping
from typing import Any

import requests

from ingest.errors import IngestError
from ingest.web.http import Client, TransientError, chunks, shown, validators_of

_PROGRESS = 2**24  # bytes after which earlier breaks are forgiven


class Download(io.RawIOBase):
    """The body at `url`, as a stream. With `validators`, opening raises `UnchangedError` if it has not changed."""

    def __init__(self, client: Client, url: str, validators: Mapping[str, str] | None = None) -> None:
        self._client = client
        self._url = url
        self._response: requests.Response | None = None
        self._response = first = client.retrying(url, lambda: self._send(validators or {}))
        self.headers = first.headers
        self.validators = validators_of(first)
        self.sha256 = hashlib.sha256()
        self.size = 0  # of what has arrived
        self._chunks = self._resumed(first)
        self._rest = memoryview(b"")
        self._failure: IngestError | None = None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self._failure:  # or a second read would look like the end
            raise self._failure
        try:
            self._rest = self._rest or memoryview(next(self._chunks, b""))
        except IngestError as error:
            self._failure = error
            raise
        size = min(len(buffer), len(self._rest))
        buffer[:size] = self._rest[:size]
        self._rest = self._rest[size:]
        return size

    def close(self) -> None:
        if self._response is not None:
            self._response.close()
        super().close()

    def _send(self, headers: Mapping[str, str]) -> requests.Response:
        return self._client.send(self._url, {"Accept-Encoding": "identity", **headers})

    def _resumed(self, first: requests.Response) -> Iterator[bytes]:
        """Yield the body, asking for the remainder whenever the connection breaks."""
        failures = 0
        size_at_last_break = 0
        body: Iterator[bytes] | None = chunks(first)
        while True:
            try:
                for chunk in body or self._remainder():
                    self.sha256.update(chunk)
                    self.size += len(chunk)
                    yield chunk
                length = self.headers.get("Content-Length", "")
                if length.isdecimal() and self._is_uncompressed() and self.size < int(length):
                    raise TransientError("the download was cut off")
                return
            except TransientError as fault:
                body = None
                if self.size - size_at_last_break > _PROGRESS:
                    failures = 0
                failures += 1
                size_at_last_break = self.size
                self._client.wait_out(self._url, fault, failures)

    def _is_uncompressed(self) -> bool:
        return self.headers.get("Content-Encoding", "identity") == "identity"

    def _remainder(self) -> Iterator[bytes]:
        """Yield what is still to come. Where the server sends all again, its start must be what was read before."""
        changed = IngestError(f"{shown(self._url)} changed while it was read. Nothing was stored; run this again.")
        if self._response is not None:
            self._response.close()
        ranged = self.validators and self._is_uncompressed()
        self._response = response = self._send({"Range": f"bytes={self.size}-"} if ranged else {})
        if response.status_code == 206:
            fits = response.headers.get("Content-Range", "").startswith(f"bytes {self.size}-")
            if not fits or validators_of(response) != self.validators:
                raise changed
            yield from chunks(response)
            return
        skip = self.size
        digest_before = self.sha256.digest()
        resent = hashlib.sha256()
        for chunk in chunks(response):
            resent.update(chunk[:skip])
            fresh = chunk[skip:]
            skip = max(skip - len(chunk), 0)
            if not skip and resent.digest() != digest_before:
                raise changed
            if fresh:
                yield fresh
        if skip:
            raise changed
