"""The one way to the network: an honest name, time-outs, pacing, bounded retries and conditional requests."""

import email.utils
import importlib.metadata
import logging
import os
import re
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar
from urllib.parse import SplitResult, urlencode, urljoin, urlsplit

import requests

from ingest.errors import IngestError

log = logging.getLogger(__name__)
T = TypeVar("T")

AGENT = "chance-skill"
ATTEMPTS = 4
BACKOFF = 1.0  # seconds before the first retry; doubles each time
MAX_WAIT = 600.0
MAX_REDIRECTS = 5
MAX_REPLY = 256 * 2**20
_CHUNK = 2**16
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
MASK = "***"  # stands for a value that is not shown
_PARAMETER = re.compile(r"(?<=[?&#;])([^=?&#;]*)=([^&#]*)")
_SECRET_NAME = re.compile(
    r"(?i).*(token|secret|passw|credential|signature|apikey|authkey|sess|jwt|ticket|cookie).*"
    r"|(.*[_-])?(key|sig|auth|code|sid|pass|pwd?|pin|otp|hash|hmac|nonce)"
)
_SECRET_VALUE = re.compile(r"(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z\d]{16}")  # a long run of letters and digits

sleep = time.sleep


class Site(NamedTuple):
    """A platform's address and the manners that it asks for. Waits are in seconds."""

    name: str
    base: str
    pause: float = 1.0  # between requests
    after_429: float = 30.0  # the least wait, whatever Retry-After says
    token: str = ""  # the environment variable that may hold one


class Reply(NamedTuple):
    """The whole body of a reply. `validators` lets a later request ask whether it has changed."""

    url: str
    body: bytes
    validators: dict[str, str]


class TransientError(IngestError):
    """A fault that may pass. `wait` is how long the server asked us to stay away."""

    def __init__(self, cause: str, wait: float = 0.0, *, throttled: bool = False) -> None:
        super().__init__(cause)
        self.wait = wait
        self.throttled = throttled


class NotFoundError(IngestError):
    """The server answered HTTP 404 or 410."""


class GoneError(NotFoundError):
    """The server answered HTTP 410, which means that the address will never have anything."""


class UnchangedError(Exception):
    """The server answered HTTP 304: the reply would be the one that the validators came from."""


def shown(url: str) -> str:
    """Return an address without its password or the value of any parameter, fit to print or store."""
    return _PARAMETER.sub(rf"\1={MASK}", without_password(url))


def without_password(url: str) -> str:
    """Return an address without the user's name and password that may stand before its host."""
    return re.sub(r"(?<=//)[^/?#]*@", "", url, count=1)


def without_secrets(url: str) -> str:
    """Return an address without its password or the value of any parameter that may be a secret."""

    def masked(parameter: re.Match[str]) -> str:
        name, value = parameter.groups()
        names_the_file = name == "id"
        is_secret = _SECRET_NAME.fullmatch(name) or (_SECRET_VALUE.search(value) and not names_the_file)
        return f"{name}={MASK}" if is_secret else parameter[0]

    return _PARAMETER.sub(masked, without_password(url))


def validators_of(response: requests.Response) -> dict[str, str]:
    """Return the headers that ask whether a reply has changed.

    Values go back unparsed, since Chess.com's dates are not HTTP dates.
    """
    names = {"If-None-Match": "ETag", "If-Modified-Since": "Last-Modified"}
    return {asked: response.headers[given] for asked, given in names.items() if given in response.headers}


class Client:
    """Makes requests to one site, one at a time. `check` may refuse an address, a redirect's too, by raising."""

    def __init__(self, site: Site, base_url: str | None = None) -> None:
        self.site = site
        self.base = (base_url or site.base).rstrip("/")
        self.pause = site.pause
        self.check: Callable[[str], None] | None = None
        self._timeout = _timeout()
        self._last: float | None = None
        self._throttled = False
        self._session = requests.Session()
        self._session.headers["User-Agent"] = _user_agent()

    def close(self) -> None:
        """Close the connections."""
        self._session.close()

    def url(self, path: str, **query: object) -> str:
        """Build an address under the site's base. Parameters that are None are left out."""
        text = urlencode({key: value for key, value in query.items() if value is not None})
        return self.base + path + ("?" + text if text else "")

    def get(
        self, url: str, headers: Mapping[str, str] | None = None, parse: Callable[[Reply], Any] | None = None
    ) -> Any:
        """Fetch an address, and return its `Reply` or what `parse` makes of that.

        `parse` may raise `TransientError` to have it fetched again.
        """

        def attempt() -> Any:
            with self.send(url, headers) as response:
                reply = Reply(without_secrets(url), _body(response, url), validators_of(response))
            return parse(reply) if parse else reply

        return self.retrying(url, attempt)

    def retrying(self, url: str, attempt: Callable[[], T]) -> T:
        """Call `attempt` until it raises no `TransientError`, at most `ATTEMPTS` times."""
        if self._throttled:
            raise IngestError(f"{shown(url)} was not asked for, as {self.site.name} keeps refusing. Try again later.")
        failures = 0
        while True:
            try:
                return attempt()
            except TransientError as fault:
                failures += 1
                self.wait_out(url, fault, failures)

    def wait_out(self, url: str, fault: TransientError, failures: int) -> None:
        """Wait before the next attempt, or give up."""
        wait = max(fault.wait, BACKOFF * 2 ** (failures - 1))
        if fault.throttled:
            wait = max(wait, self.site.after_429 * failures)
            self.pause = max(2 * self.pause, 1.0)
        if failures >= ATTEMPTS or wait > MAX_WAIT:
            self._throttled = fault.throttled and bool(self.base)
            why = f"and asks for a wait of {wait:,.0f} s" if wait > MAX_WAIT else f"after {failures} attempts"
            raise IngestError(f"{shown(url)}: {fault}, {why}. Try again later.") from None
        log.warning("%s: %s. Trying again in %.0f s.", shown(url), fault, wait)
        sleep(wait)

    def send(self, url: str, headers: Mapping[str, str] | None = None) -> requests.Response:
        """Make one attempt at an address, through any redirects. The body is not read yet."""
        target = url
        for _ in range(MAX_REDIRECTS + 1):
            response = self._request(target, headers or {})
            if response.status_code == 200 or (response.status_code == 206 and "Range" in (headers or {})):
                return response
            response.close()
            if not response.is_redirect:
                raise self._fault(shown(url), response)
            target = urljoin(target, response.headers["Location"])
        raise IngestError(f"{shown(url)} redirects more than {MAX_REDIRECTS} times. Check the address.")

    def _request(self, url: str, headers: Mapping[str, str]) -> requests.Response:
        if self.check:
            self.check(url)
        if self._last is not None and (wait := self._last + self.pause - time.monotonic()) > 0:
            sleep(wait)
        try:
            # Giving `auth` also keeps requests from logging in with ~/.netrc.
            return self._session.get(
                url,
                headers=headers,
                auth=self._authorise if self.base else None,
                timeout=self._timeout,
                stream=True,
                allow_redirects=False,
            )
        # The library's own messages quote the address and headers, so they are not passed on.
        except requests.exceptions.SSLError:
            raise IngestError(f"{shown(url)}: no secure connection. Check the address and its certificate.") from None
        except requests.Timeout:
            raise TransientError(f"no answer within {self._timeout:g} s") from None
        except ValueError:
            raise IngestError(f"{shown(url)} is not a web address that can be fetched. Check it.") from None
        except requests.RequestException:
            raise TransientError("the connection failed") from None
        finally:
            self._last = time.monotonic()

    def _authorise(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        """Add the site's token, but only for its own host or this machine, whatever a source or a redirect says."""
        token = os.environ.get(self.site.token, "").strip() if self.site.token else ""
        target = urlsplit(request.url or "")
        is_under_base = _same_server(target, self.base)
        is_trusted = _same_server(target, self.site.base) or target.hostname in _LOOPBACK
        if token and is_under_base and is_trusted:
            if not re.fullmatch(r"[!-~]+", token):
                raise IngestError(f"{self.site.token} holds characters that no token has. Set it again.")
            request.headers["Authorization"] = f"Bearer {token}"
        return request

    def _fault(self, url: str, response: requests.Response) -> Exception:
        """Return the exception for a reply that is neither a success nor a redirect."""
        status = response.status_code
        asked = response.request.headers
        if status == 304 and ("If-None-Match" in asked or "If-Modified-Since" in asked):
            return UnchangedError()
        if status in (408, 429) or status >= 500:
            return TransientError(f"HTTP {status}", _retry_after(response), throttled=status == 429)
        if status == 410:
            return GoneError(f"{url} does not exist any more (HTTP 410).")
        if status == 404:
            return NotFoundError(f"{url} does not exist (HTTP {status}). Check the name or address.")
        if status == 401 and self.site.token:
            advice = f"Check the token in {self.site.token}."
        elif status == 403 and not os.environ.get("RATINGS_CONTACT"):
            advice = "Some sites want to know who is asking: set RATINGS_CONTACT to your e-mail address."
        else:
            advice = "Check the address, and that it is open to you."
        return IngestError(f"{url} was refused (HTTP {status}). {advice}")


def _same_server(target: SplitResult, url: str) -> bool:
    other = urlsplit(url)
    return (target.scheme, target.netloc) == (other.scheme, other.netloc)


def chunks(response: requests.Response) -> Iterator[bytes]:
    """Yield the body of a response as it arrives."""
    try:
        yield from response.iter_content(_CHUNK)
    except requests.RequestException:
        raise TransientError("the download stalled or was cut off") from None


def _body(response: requests.Response, url: str) -> bytes:
    declared = response.headers.get("Content-Length", "")
    too_large = IngestError(
        f"{shown(url)} is larger than the limit of {MAX_REPLY // 2**20:,} MiB. Download it yourself and load the file."
    )
    if declared.isdecimal() and int(declared) > MAX_REPLY:
        raise too_large
    body = bytearray()
    for chunk in chunks(response):
        body += chunk
        if len(body) > MAX_REPLY:
            raise too_large
    return bytes(body)


def _retry_after(response: requests.Response) -> float:
    """Return the seconds for which a server asks us to wait. It may give them as a number or as a date."""
    text = response.headers.get("Retry-After", "").strip()
    if text.isdecimal():
        return float(text)
    date = email.utils.parsedate_tz(text)
    return email.utils.mktime_tz(date) - time.time() if date else 0.0


def _user_agent() -> str:
    contact = " ".join(os.environ.get("RATINGS_CONTACT", "").encode("ascii", "replace").decode().split())
    about = "research on skill and chance in games"
    if contact:
        about += f"; contact: {contact}"
    return f"{AGENT}/{importlib.metadata.version(AGENT)} ({about})"


def _timeout() -> float:
    text = os.environ.get("RATINGS_HTTP_TIMEOUT", "60")
    if not re.fullmatch(r"\d{1,6}(\.\d+)?", text) or not float(text):
        raise IngestError(f"RATINGS_HTTP_TIMEOUT must be a number of seconds above 0, not '{text}'.")
    return float(text)
