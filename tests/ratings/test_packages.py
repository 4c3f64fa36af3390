"""A user's own module neither stands in for a package that `ratings` is made of, nor is replaced in silence."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import ratings

NAMES = ("ingest", "reports", "simulate")
ROOT = Path(ratings.__file__).parents[1]


def run(*command):
    path = os.pathsep.join([".", str(ROOT)])
    return subprocess.run(command, env=os.environ | {"PYTHONPATH": path}, capture_output=True, text=True)


def python(code):
    return run(sys.executable, "-W", "error", "-c", code)


def write(path, text=""):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(text)


def test_commands_work_beside_files_with_the_names_of_the_packages():
    for name in NAMES:
        write(f"{name}.py", "raise SystemExit('the wrong file')")
    done = run(Path(sys.executable).with_name("ratings"), "ingest")
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(("file", "shown"), [("{}.py", "{}.py"), ("{}/__init__.py", "{}"), ("{}/monthly.py", "{}")])
def test_a_hidden_module_is_named_at_import_and_the_program_goes_on(name, file, shown):
    write(file.format(name))
    done = python(f"import ratings, {name}; print({name}.__file__)")
    assert done.stdout == f"{ROOT / name / '__init__.py'}\n"
    (warning,) = done.stderr.splitlines()
    assert f"not your {Path.cwd() / shown.format(name)}. To import yours, rename it" in warning


@pytest.mark.parametrize(
    ("use", "error"),
    [
        ("import reports; reports.monthly()", "AttributeError"),
        ("from reports import monthly", "ImportError"),
        ("import reports.monthly", "ImportError"),
    ],
)
def test_a_missing_name_names_the_hidden_module_even_one_written_after_the_import(use, error):
    last_line = python(f"import ratings; open('reports.py', 'w').close(); {use}").stderr.splitlines()[-1]
    assert last_line.startswith(error) and "'monthly'" in last_line and str(Path.cwd() / "reports.py") in last_line


def test_our_own_modules_still_import_beside_a_hidden_one():
    write("reports.py")
    done = python("import ratings, reports; from reports import text; print(hasattr(reports, 'monthly'), text.WIDTH)")
    assert done.stdout == "False 100\n", done.stderr


@pytest.mark.parametrize("arguments", [["simulate.py"], ["-m", "simulate"]])
def test_a_script_with_such_a_name_and_a_folder_of_documents_draw_no_warning(arguments):
    write("simulate.py", "import ratings; print(ratings.UsageError.__name__)")
    write("reports/june.html")
    done = run(sys.executable, *arguments)
    assert (done.stdout, done.stderr) == ("UsageError\n", "")


def test_without_a_hidden_module_errors_are_pythons_own():
    last_line = python("import ratings; from reports import monthly").stderr.splitlines()[-1]
    assert last_line.startswith("ImportError: cannot import name 'monthly' from 'reports'")


@pytest.mark.parametrize("name", NAMES)
def test_a_module_that_was_imported_first_is_named(name):
    write(f"{name}.py")
    last_line = python(f"import {name}, ratings").stderr.splitlines()[-1]
    assert last_line.startswith("ImportError") and f"{Path.cwd() / name}.py was imported first. Rename" in last_line
