"""FIDE's rating lists, each a ZIP of text or XML."""

import datetime
import email.utils
from collections.abc import Iterator
from typing import IO, cast

import pyarrow as pa

from ingest.batches import Item, Layout, Origin, replaced
from ingest.errors import IngestError
from ingest.files import read_stream
from ingest.formats.fide import SHAPE
from ingest.options import Options
from ingest.values.dates import MONTHS
from ingest.web.download import Download
from ingest.web.http import Client, Site, UnchangedError
from ingest.web.sources import Fetched, Source, State, Steps

SITE = Site("fide", "https://ratings.fide.com/download", pause=2.0, after_429=60.0)
LISTS = ("standard", "rapid", "blitz")
SPLIT = datetime.datetime(2012, 9, 1)  # before this there was one list, of standard ratings


def file_name(speed: str, month: datetime.datetime | None, xml: bool) -> str:
    """Return FIDE's name for the list of a month, or for the current list if `month` is None."""
    ending = "_xml.zip" if xml else ".zip"
    if month is None:
        return f"{speed}_rating_list{ending}"
    name = f"{MONTHS[month.month - 1]}{month:%y}frl{ending}"
    return name if month < SPLIT else f"{speed}_{name}"


def rating_list(source: Source, state: State, client: Client) -> Steps:
    """Fetch the current list if it has changed, or the list of a past month if it has not been fetched."""
    if state.get("done"):
        return
    month = datetime.datetime.strptime(source.options["month"], "%Y-%m") if "month" in source.options else None
    url = client.url("/" + file_name(source.name, month, source.options.get("xml", False)))
    try:
        download = Download(client, url, state.get("validators"))
    except UnchangedError:
        return
    with download:
        state.update(validators=download.validators, done=month is not None)
        yield [Fetched(source.pool or f"fide/{source.name}", "chess", Origin(url, _items(download, url, month)))]


def _items(download: Download, url: str, month: datetime.datetime | None) -> Iterator[Item]:
    """Read a downloaded list.

    The current list in XML names no month, so it takes the day on which its file was made.
    """
    made = email.utils.parsedate(download.headers.get("Last-Modified"))
    not_a_list = IngestError(f"{url} holds no rating list of FIDE's. Nothing was stored; try again later.")
    rows = 0
    for item in read_stream(cast(IO[bytes], download), url, Options("chess", as_of=month)):
        if isinstance(item, Layout) and item.shape != SHAPE:
            raise not_a_list
        if isinstance(item, pa.RecordBatch):
            rows += item.num_rows
            if made and item["as_of"].null_count:
                item = replaced(item, as_of=datetime.datetime(made[0], made[1], made[2]))
        yield item
    if not rows:
        raise not_a_list
