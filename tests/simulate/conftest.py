"""A working folder in which game files find their compiled code from earlier runs."""

import hashlib
import shutil

import pytest


@pytest.fixture
def stable_folder(request, monkeypatch, db):
    """Work in an empty folder whose path is the same in every run of this test.

    A game file's machine code is cached under the file's path, so a test in a new temporary folder always compiles.
    The cache also remembers that a file has passed its check, so a test of the first check must not use this folder.
    """
    name = hashlib.sha256(request.node.nodeid.encode()).hexdigest()[:16]
    folder = request.config.cache.mkdir("game_files") / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    monkeypatch.chdir(folder)
