import pytest

from tests.host.client import Client
from tests.host.stubs import Model
from tests.support.sandbox import QUIET_NIGHT


@pytest.fixture
def client(tmp_path):
    with Model() as model:
        made = Client(tmp_path / "Åse Berg", model)
        made.configure(QUIET_NIGHT + "layer3: true\nmodel: false")
        yield made
        made.close()
