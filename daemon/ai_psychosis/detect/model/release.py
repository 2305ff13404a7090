"""What this version's model is made of: a public encoder, and our adapter with its thresholds."""

import os

import msgspec
from msgspec import Struct

FOLDER = os.path.join(os.path.dirname(__file__), "v1")
ADAPTER, THRESHOLDS = os.path.join(FOLDER, "adapter.npz"), os.path.join(FOLDER, "thresholds.json")

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
ENCODER, TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
SHA256 = {
    ENCODER: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}
MEGABYTES = 24


class Threshold(Struct, frozen=True):
    """On the scale of the model's logits."""

    raised: float
    doubted: float  # below this, the model overrules a weak match of the word rules


def thresholds() -> dict[str, Threshold]:
    """By signal."""
    with open(THRESHOLDS, "rb") as file:
        return msgspec.json.decode(file.read(), type=dict[str, Threshold])
