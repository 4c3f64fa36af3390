"""One spelling for each setting of a measure of a pool, so that options which mean the same share a row."""

import contextlib
import datetime
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from ratings.common.periods import period
from ratings.errors import RatingsError
from ratings.store.database import Location, writing
from ratings.store.measures import Measure, save_measures, setting_of, stored_measures
from simulate.errors import SpecError

_PARTS = re.compile(r",(?=(?:draws|system|k|since|until|where|reference|series)=)")  # a value may hold commas too


def one_spelling(options: Mapping[str, Any]) -> dict[str, Any]:
    """The same options. What cannot be parsed stays as it is, and is refused where it is used."""
    spelled = dict(options)
    with contextlib.suppress(RatingsError, SpecError):
        if options.get("draws"):
            spelled["draws"] = options["draws"].lower()
        for flag in ("since", "until"):
            if options.get(flag):
                spelled[flag] = _shortest(flag, options[flag])
        if options.get("system") or options.get("k"):
            spelled |= _system(options.get("system") or "elo", options.get("k", ""))
    return spelled


def respelled(setting: str) -> str:
    """A setting in its one spelling."""
    given = dict(part.split("=", 1) for part in _PARTS.split(setting) if "=" in part)
    options = dict.fromkeys(name for name in given if name in ("skill", "method", "min-games", "draws", "advantage"))
    options |= {"system": None, "k": None} | one_spelling(given)
    return setting_of(options, {"draws": "ordered", "system": "elo", "k": ""}) if given else setting


def store_rows(db: Location, rows: list[Measure]) -> list[Measure]:
    """Store rows in place of those of the same meaning, which an older release may have spelled otherwise."""
    with writing(db) as con:
        keys = {row.key for row in rows}
        twins = [key for key in stored_measures(con) if key._replace(setting=respelled(key.setting)) in keys]
        save_measures(con, rows, twins)
    return rows


def _system(spec: str, k: str | float) -> dict[str, str]:
    from ratings.systems import System  # imports numba, which comparisons of published figures can do without

    system = System(spec, k=None if k == "" else k)
    options = system.options | {"k": None}
    with contextlib.suppress(ValueError):
        k = system.options.get("k", "")
        k = ",".join(f"{float(part):.10g}" for part in str(k).split(","))
    changed = ",".join(
        f"{name}={value}" for name, value in options.items() if value not in (None, system.usual.get(name))
    )
    return {"system": f"{system.name}:{changed}".rstrip(":"), "k": "" if k == system.usual.get("k", "") else str(k)}


def _shortest(flag: str, text: str) -> str:
    """The longest period that starts, or for `until` ends, at the same moment."""
    named = period(f"--{flag}", text)
    assert named
    end, moment = (0, named.start) if flag == "since" else (1, named.end - datetime.timedelta(microseconds=1))
    spellings = (str(np.datetime64(moment, unit)) for unit in ("Y", "M", "D", "m", "s", "us"))
    return next((short for short in spellings if (period(flag, short) or named)[end] == named[end]), text)
