import pytest


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("COURSE_CACHE", str(tmp_path / "cache"))
    (folder := tmp_path / "documents").mkdir()
    return folder
