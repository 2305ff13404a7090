import pytest

from tests.support.codex import Thread, as_in_codex


@pytest.fixture
def codex(box):
    """The person of `box`, in their other client."""
    view = as_in_codex(box)
    yield view
    view.close()


@pytest.fixture
def thread(box):
    return Thread(box.project)
