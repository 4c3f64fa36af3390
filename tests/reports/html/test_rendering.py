"""The report in headless Chromium, and its tables in LaTeX."""

import subprocess

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

from reports.tables import render

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
PHONE, PAPER = 360, 688  # pixels; the second is A4 within the page's margins


@pytest.fixture(scope="module")
def browser(program):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=QUIET)


@pytest.fixture
def page(browser, report, tmp_path):
    """The page, away from its other files. It must neither complain nor ask for anything."""
    alone = tmp_path / "index.html"
    alone.write_bytes((report / "index.html").read_bytes())
    page, complaints, requests = browser.new_page(offline=True), [], []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(alone.as_uri())
    yield page
    page.close()
    assert complaints == [] and [url for url in requests if not url.startswith("data:")] == [alone.as_uri()]


def beyond(page, selector, width):
    """The start of each element that reaches past the right edge."""
    script = (
        "(all, width) => all.filter(e => e.getBoundingClientRect().right > width).map(e => e.outerHTML.slice(0, 80))"
    )
    return page.eval_on_selector_all(selector, script, width)


@pytest.mark.slow
def test_tables_sort_by_value_or_by_name_with_blanks_last(page, report):
    page.click("nav a[href='#orderings']")  # which unfolds the section
    table, column = page.locator("#table-ordering"), "rating-sd@agt2021"
    values = pd.read_csv(report / "tables" / "ordering.csv", index_col=0)[column].dropna()
    for ascending in (False, True):
        table.locator("th button", has_text="study of 2021").click()
        games = table.locator("td:first-child").all_inner_texts()
        assert games[: len(values)] == list(values.sort_values(ascending=ascending).index)
    table.locator("th button").first.press("Enter")
    games = table.locator("td:first-child").all_inner_texts()
    assert games.index("agram") < games.index("chess") < games.index("yahtzee")


@pytest.mark.slow
def test_it_fits_a_phone(page):
    page.set_viewport_size({"width": PHONE, "height": 740})
    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE
    assert beyond(page, "p, li, .scroll, .gallery img", PHONE) == []
    assert beyond(page, "#opening img", PHONE) == []
    scales = page.eval_on_selector_all("img", "all => all.map(image => image.width / image.naturalWidth)")
    assert 0.45 <= min(scales) <= max(scales) < 1  # which keeps their text at 9 pixels or more


@pytest.mark.slow
def test_it_prints_what_is_unfolded_within_the_margins(page):
    page.emulate_media(media="print")
    assert page.locator("#table-ranking").is_visible() and not page.locator("#games h2").is_visible()
    page.evaluate("document.querySelectorAll('details.section').forEach(details => details.open = true)")
    page.set_viewport_size({"width": PAPER, "height": 1000})
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("details:not([open])").count() == 0 and beyond(page, "table, img", PAPER) == []
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert page.locator("details[open]:not(.section)").count() == 0


@pytest.mark.slow
def test_the_latex_tables_compile(report, program, tmp_path):
    letters = "".join(map(chr, range(32, 0x250))) + "\u2013\u2014\u221e\u67ef\U0001f3b2"
    every = pd.DataFrame({"name": [letters[start : start + 20] for start in range(0, len(letters), 20)]})
    tables = [render(every, "latex"), *(path.read_text(encoding="utf-8") for path in report.glob("tables/*.tex"))]
    text = "\\documentclass{article}\\begin{document}\n" + "\\clearpage\n".join(tables) + "\\end{document}\n"
    (tmp_path / "all.tex").write_text(text, encoding="utf-8")
    command = [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "all.tex"]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=300)
    assert done.returncode == 0, done.stdout[-2000:]
    assert len(tables) > 10 and "Missing character" not in (tmp_path / "all.log").read_text(errors="replace")
