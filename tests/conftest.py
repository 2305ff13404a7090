import os
import shutil
import tempfile

import pytest
from hypothesis import settings

from tests.support.engine import Engine
from tests.support.player import Player
from tests.support.sandbox import QUIET_NIGHT, Sandbox

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _apart_from_this_machine(tmp_path_factory):
    runtime = tempfile.mkdtemp(prefix="aip", dir="/tmp" if os.name == "posix" else None)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AI_PSYCHOSIS_RUNTIME_DIR", runtime)
        patch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path_factory.mktemp("config")))
        patch.setenv("CODEX_HOME", str(tmp_path_factory.mktemp("codex")))
        patch.setenv("XDG_CACHE_HOME", runtime)
        patch.delenv("AI_PSYCHOSIS_MODEL_DIR", raising=False)
        yield
    shutil.rmtree(runtime)


@pytest.fixture
def sandboxes():
    made = []

    def make(home, data=None):
        made.append(Sandbox(home, data))
        made[-1].configure(QUIET_NIGHT)
        return made[-1]

    yield make
    for sandbox in made:
        sandbox.close()


@pytest.fixture
def box(sandboxes, tmp_path):
    return sandboxes(tmp_path / "home")


@pytest.fixture
def play(tmp_path):
    return Player(tmp_path / "player")


@pytest.fixture
def engine():
    return Engine()
