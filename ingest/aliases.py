"""Other spellings of players' names."""

import csv
import io
from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa

from ingest.errors import IngestError
from ingest.players import tidy_names
from ingest.roles import spelling
from ingest.streams import Stream, unpacked
from ingest.text import Text

_HEADERS = (("alias", "player"), ("alias", "name"), ("former", "current"), ("from", "to"), ("old", "new"))


def read_aliases(path: Path, encoding: str | None = None) -> list[tuple[str, str]]:
    """The pairs in a CSV file with the columns `alias` and `player`."""
    try:
        with path.expanduser().open("rb") as file:
            content = b"".join(Text(unpacked(Stream(file, str(path))), encoding).blocks()).decode()
        for separator in ",;\t":
            table = csv.reader(io.StringIO(content), delimiter=separator, skipinitialspace=True)
            header = [spelling(cell) for cell in next((row for row in table if any(row)), [])]
            for pair in _HEADERS:
                if set(pair) <= set(header):
                    rows = [(table.line_num, row) for row in table if any(row)]
                    if odd := [number for number, row in rows if len(row) != len(header)]:
                        raise IngestError(
                            f"{path} line {odd[0]} does not fit the header. Put names with commas in quotes."
                        )
                    return [(row[header.index(pair[0])], row[header.index(pair[1])]) for _, row in rows]
    except (OSError, csv.Error) as error:
        raise IngestError(f"cannot read the aliases in {path}: {error}. Check the file.") from error
    raise IngestError(f"{path} needs the header alias,player and then a spelling and its player on each line.")


def resolved(pairs: list[tuple[str, str]]) -> Mapping[str, str]:
    """Each spelling's final name, through any chain of aliases."""
    names = tidy_names(pa.array([name for pair in pairs for name in pair], pa.string())).to_pylist()
    direct: dict[str, str] = {}
    for alias, player in zip(names[::2], names[1::2], strict=True):
        if alias and alias != player and direct.setdefault(alias, player) != player:
            raise IngestError(f"'{alias}' is an alias of both '{direct[alias]}' and '{player}'. Keep one.")
    final = {}
    for alias, player in direct.items():
        seen = {alias}
        while player in direct:
            if player in seen:
                raise IngestError(f"the aliases of '{alias}' run in a circle. Let one spelling be the player's name.")
            seen.add(player)
            player = direct[player]
        final[alias] = player
    return final
