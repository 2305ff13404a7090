"""Getting the real model. These are the only tests that use the network."""

import json
import os
import shutil
from pathlib import Path

from ai_psychosis.detect.model import release
from ai_psychosis.store import model
from tests.hooks.test_first_run import session_start, settle
from tests.support.sandbox import copy_plugin

NETWORK = {
    name: value
    for name, value in os.environ.items()
    if name.upper().startswith(("HF_HUB_", "HF_ENDPOINT", "PIP_", "SSL_"))
    or "PROXY" in name.upper()
}


def test_install_damage_mend_offline_and_remove(box, tmp_path):
    said = box.cli("model", "install", **NETWORK).stdout
    assert all(part in said for part in ("ONNX Runtime", "Hugging Face", "is installed in"))
    assert "already" in box.cli("model", "install").stdout
    assert "Model: ready" in box.cli("model", "status").stdout

    cache = box.home / ".cache"
    graph = cache / "ai-psychosis" / model.joined_name() / model.GRAPH
    graph.write_bytes(graph.read_bytes()[:-1] + b"?")
    assert "damaged" in box.cli("model", "status", status=1).stdout

    (own := tmp_path / "own").mkdir()
    for name in release.SHA256:
        shutil.copy(next(cache.glob(f"huggingface/hub/*/snapshots/*/{name}")), own)
    shutil.rmtree(cache / "huggingface")
    box.env |= {"HF_HUB_OFFLINE": "1"}
    assert "could not be downloaded" in box.cli("model", "install", status=1).stderr
    box.env |= {"AI_PSYCHOSIS_MODEL_DIR": str(own)}
    sound = (own / release.TOKENIZER).read_bytes()
    (own / release.TOKENIZER).write_bytes(sound + b" ")
    assert "wrong checksum" in box.cli("model", "install", status=1).stderr
    (own / release.TOKENIZER).write_bytes(sound)
    assert "Downloading" not in box.cli("model", "install").stdout
    box.cli("model", "status")

    box.cli("model", "remove")
    assert "not installed" in box.cli("model", "status", status=1).stdout
    assert (own / release.TOKENIZER).exists()


def test_the_marketplace_set_up_gets_it(box, tmp_path):
    python = Path(box.env.pop("AI_PSYCHOSIS_PYTHON")).resolve()
    box.env |= NETWORK | {"CLAUDE_PLUGIN_ROOT": str(copy_plugin(tmp_path / "plugin"))}
    box.env["PATH"] = f"{python.parent}:{box.env['PATH']}"
    assert "Hugging Face" in session_start(box)
    settle(box, wait_s=900)
    status = box.run([box.data / "ai-psychosisd", "status", "--json"]).stdout
    assert json.loads(status)["model"] == "ready", (box.data / "setup" / "log").read_text()
