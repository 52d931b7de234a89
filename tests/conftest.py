import pytest

pytest.register_assert_rewrite("tests.support")

from tests.support import Project  # noqa: E402


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty repository as the working directory."""
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)
    return Project(tmp_path)
