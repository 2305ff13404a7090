import pytest

from tests.codex.client import Codex
from tests.codex.stub import Stub
from tests.model.conftest import model_dir
from tests.support.sandbox import QUIET_NIGHT

__all__ = ["model_dir"]


@pytest.fixture
def codex(tmp_path_factory):
    with Stub() as model:
        # The shared server's socket is in the home folder, so that must have a short path.
        made = Codex(tmp_path_factory.mktemp("c") / "Åse B", model)
        made.configure(QUIET_NIGHT + "layer3: true\nmodel: false")
        yield made
        made.close()


@pytest.fixture
def installed(codex):
    codex.cli("install", "--host", "codex")
    return codex
