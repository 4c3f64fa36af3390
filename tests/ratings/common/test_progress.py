"""What long work shows of itself."""

import io
import logging
import sys

import pytest
import rich.progress

from ratings.common import progress


def test_a_log_gets_the_time_left_now_and_then(monkeypatch, caplog):
    clock = iter([0, 0, 5, 40, 41])
    monkeypatch.setattr(progress.time, "monotonic", lambda: next(clock, 41))
    with caplog.at_level(logging.INFO, "ratings"), progress.task("Playing") as show:
        for share in (0.5, 0.55, 0.6):  # half of it was done before
            show(share)
    assert caplog.messages == ["Playing: 60% done, about 0:02:40 left", "Playing: 41.0 s"]


def chatty():
    with progress.task("Playing") as show:
        logging.getLogger("ratings.engine").info("a remark")
        show(0.5)


@pytest.mark.parametrize("steps", [1, 7, 10, 11, 999])
def test_any_number_of_steps_logs_ten_lines_at_most_and_every_warning(caplog, steps):
    work = [("Playing", chatty)] * (steps - 1) + [("Last", lambda: logging.getLogger("ratings.engine").warning("mind"))]
    with caplog.at_level(logging.INFO, "ratings"):
        progress.in_steps(work)
        *lines, warning = caplog.messages
        assert len(lines) == min(steps, 10) and lines[0].startswith(f"[1/{steps}]") and warning == "mind"
        chatty()
        assert "a remark" in caplog.messages


def test_a_terminal_gets_one_bar_for_all_steps(monkeypatch, caplog):
    terminal, bars, start = io.StringIO(), [], rich.progress.Progress.start
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setattr(rich.progress.Progress, "start", lambda self: bars.append(self) or start(self))
    with caplog.at_level(logging.INFO, "ratings"):
        progress.in_steps([("One", chatty), ("Two", chatty)])
    ((bar,),) = (display.tasks for display in bars)
    assert (bar.description, bar.completed) == ("[2/2] Two", 0.75) and caplog.messages == []
