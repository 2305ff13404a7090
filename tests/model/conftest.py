import os

import pytest

from tests.host.conftest import client

__all__ = ["client"]
FOLDER = os.environ.get("AI_PSYCHOSIS_MODEL_DIR")  # read before the other tests' fixture hides it


@pytest.fixture
def model_dir():
    assert FOLDER, "run these with `make test-model`, which installs the model"
    return FOLDER


@pytest.fixture
def reading(box, model_dir):
    """A sandbox that has the model."""
    box.env["AI_PSYCHOSIS_MODEL_DIR"] = model_dir
    return box
