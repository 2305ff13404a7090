"""Run the joined graph and our head on one window of text."""

import os

# Before the imports, which read these: no idle threads, and no telemetry.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.update(TOKENIZERS_PARALLELISM="false", ORT_DISABLE_TELEMETRY="1")

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from .windows import MAX_TOKENS


class Network:
    """It may be called from any thread, and lets others run while it works."""

    def __init__(self, graph_path: str, tokenizer_path: str, adapter_path: str) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # Windows go side by side instead. On a busy machine, threads that share one would spin
        # while they wait for each other.
        options.intra_op_num_threads = 1
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False  # they only hold memory
        options.log_severity_level = 4
        # Named, since some builds also offer a provider that calls a remote service.
        self._session = onnxruntime.InferenceSession(graph_path, options, ["CPUExecutionProvider"])
        self._tokenizer = Tokenizer.from_file(tokenizer_path)
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)
        with np.load(adapter_path) as arrays:
            self._labels: list[str] = arrays["labels"].tolist()
            self._attention, self._evidence, self._bias = (
                arrays[name].astype(np.float32) for name in ("attention", "evidence", "bias")
            )

    def logits(self, window: str) -> dict[str, float]:
        """By label. Windows go one at a time: quantised in a batch, they affect each other."""
        text = window.encode("utf-8", "replace").decode()  # the tokenizer rejects a lone surrogate
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        tokens = self._session.run(None, inputs)[0][0]
        # Each label weighs the tokens in its own way, and averages their evidence so.
        attention = tokens @ self._attention
        weights = np.exp(attention - attention.max(axis=0))
        pooled = (weights * (tokens @ self._evidence)).sum(axis=0) / weights.sum(axis=0)
        return dict(zip(self._labels, (pooled + self._bias).tolist(), strict=True))
