"""Encodings, and what a load records of a file."""

import gzip
import hashlib

import pytest

import ratings
from tests.ingest.formats.test_formats import GAME, PACKED
from tests.ingest.loading import put, query, stored

WESTERN = "winner,loser\nJosé,Šimek\nMäki,José\n"
RUSSIAN = "\n".join(["winner,loser", "Иванов,Петров", "Петров,Сидоров", "Иванов,Сидоров"])


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), ("", "cp1252"), *(("\ufeff", f"utf-{form}") for form in ("8", "16-le", "16-be", "32-le", "32-be"))],
)
def test_usual_encodings_need_no_flag(mark, encoding, caplog):
    content = (mark + WESTERN).encode(encoding)
    assert stored(content) == ["José:1 Šimek:2", "Mäki:1 José:2"]
    assert query("SELECT sha256, coalesce(encoding, 'none') FROM ingests") == [
        (hashlib.sha256(content).hexdigest(), encoding)
    ]
    assert ("'José' looks wrong, give --encoding" in caplog.text) == (encoding == "cp1252")


def test_joined_files_mix_encodings():
    assert stored(WESTERN.encode() + "Šimek,Mäki\n".encode("cp1252"))[1:] == ["Mäki:1 José:2", "Šimek:1 Mäki:2"]
    assert query("SELECT encoding FROM ingests") == [("cp1252, utf-8",)]


def test_bytes_that_windows_leaves_undefined_keep_names_apart():
    assert stored(b"winner,loser\na\x81,a\x8d\n") == ["a\x81:1 a\x8d:2"]


def test_a_mark_outranks_the_flag_even_where_the_head_ends_within_a_character():
    content = ("winner,loser\n" + "😀😀😀😀,😁😁😁😁\n" * 2000).encode("utf-16")
    with pytest.raises(UnicodeDecodeError):
        content[:65536].decode("utf-16")
    assert set(stored(content, encoding="cp1251")) == {"😀😀😀😀:1 😁😁😁😁:2"}


def test_utf_16_without_a_mark_needs_the_flag():
    with pytest.raises(ratings.DataError, match="--encoding utf-16-le"):
        put(WESTERN.encode("utf-16-le"))
    assert stored(WESTERN.encode("utf-16-le"), encoding="utf-16-le")[0] == "José:1 Šimek:2"


@pytest.mark.parametrize("content", [b"", b"\xef\xbb\xbf", b"\xff\xfe"])
def test_an_empty_file_gets_one_message(content, caplog):
    with pytest.raises(ratings.DataError, match="is empty"):
        put(content)
    assert not caplog.text


@pytest.mark.parametrize(
    "text",
    [
        "(;CA[windows-1251]PB[Иванов]PW[Петров]RE[B+R])",
        "<meta charset=windows-1251><table><tr><th>Winner<th>Loser<tr><td>Иванов<td>Петров</table>",
    ],
)
def test_a_format_may_declare_its_encoding(text):
    assert stored(text.encode("cp1251")) == ["Иванов:1 Петров:2"]
    assert query("SELECT encoding FROM ingests") == [("cp1251",)]


@pytest.mark.parametrize(
    ("text", "table"),
    [
        (RUSSIAN, "results"),
        (GAME.replace('"a"', '"Иванов"').replace('"b"', '"Петров"'), "results"),
        ("as_of,player,rating\n2024-01-01,Иванов,1500\n2024-01-01,Петров,1600\n", "ratings"),
    ],
)
def test_the_same_bytes_in_another_encoding_need_replace(text, table, caplog):
    content = text.encode("cp1251")
    put(content, pool="other")
    first = put(content)
    assert "'Èâàíîâ'" in caplog.text
    with pytest.raises(ratings.DataError, match="--replace"):
        put(content, "moved", encoding="windows-1251")
    assert put(content, "moved", encoding="windows-1251", replace=True) == first
    assert put(content, "moved", encoding="cp1251")[1] == 0
    players = {player for (player,) in query(f"SELECT player FROM {table} WHERE pool = 'p'")}
    assert {"Иванов", "Петров"} <= players <= {"Иванов", "Петров", "Сидоров"}
    assert query("SELECT DISTINCT pool, encoding FROM ingests ORDER BY 1") == [("other", "cp1252"), ("p", "cp1251")]
    assert (
        query(f"SELECT count(*) FROM {table} GROUP BY pool")
        == [(query(f"SELECT count(*) FROM {table}")[0][0] / 2,)] * 2
    )


@pytest.mark.parametrize("kind", [*PACKED, "long"])
def test_the_digest_is_of_the_file_as_it_is_on_disk(kind):
    content = PACKED.get(kind) or gzip.compress(b"winner,loser\n" + b"a,b\n" * 50_000, 0)
    put(content)
    encoding = "none" if kind in ("xlsx", "parquet") else "utf-8"
    assert query("SELECT sha256, coalesce(encoding, 'none') FROM ingests") == [
        (hashlib.sha256(content).hexdigest(), encoding)
    ]
