"""What this version's model is made of: a public encoder, and our adapter with its thresholds."""

import os

import msgspec
from msgspec import Struct


class Model(Struct, frozen=True, kw_only=True, eq=False):
    """`name` is that of our folder for it, beside this file."""

    name: str
    repository: str
    revision: str
    weights: str
    vocabulary: str
    sha256: dict[str, str]  # of those two files
    megabytes: int  # to download

    def path(self, file: str) -> str:
        return os.path.join(os.path.dirname(__file__), self.name, file)

    @property
    def adapter(self) -> str:
        return self.path("adapter.npz")

    def thresholds(self) -> dict[str, float]:
        """By signal, the logit that raises it."""
        with open(self.path("thresholds.json"), "rb") as file:
            return msgspec.json.decode(file.read(), type=dict[str, float])


ENGLISH = Model(
    name="english",
    repository="Xenova/all-MiniLM-L6-v2",
    revision="751bff37182d3f1213fa05d7196b954e230abad9",
    weights="onnx/model_quantized.onnx",
    vocabulary="tokenizer.json",
    sha256={
        "onnx/model_quantized.onnx": (
            "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"
        ),
        "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    },
    megabytes=24,
)
