"""Runs every test in an empty directory of its own."""

import pytest

pytest.register_assert_rewrite("consumers")


@pytest.fixture(autouse=True)
def empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
