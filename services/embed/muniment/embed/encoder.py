"""Run a prepared model on one text, in the calling thread. Callers decide what runs beside what."""

from typing import Any

import msgspec
import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from muniment.embed.preparing import Usage, prepared_folder
from muniment.shared.errors import Unavailable

MAX_TOKENS = 320
# The fused step is several times slower on a processor than the two that it replaces.
SLOW_FUSIONS = ["SkipLayerNormFusion"]


class Encoder:
    def __init__(self, name: str) -> None:
        folder = prepared_folder(name)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        # Every text has another length, so a plan of memory for one is of no use to the next.
        options.enable_mem_pattern = False
        try:
            self.usage = msgspec.json.decode((folder / "usage.json").read_bytes(), type=Usage)
            self._session = onnxruntime.InferenceSession(
                folder / "model.onnx", options, ["CPUExecutionProvider"], disabled_optimizers=SLOW_FUSIONS
            )
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        except Exception as error:  # Neither library has an error class of its own.
            raise Unavailable(f"The model {name} does not load. Remove {folder} to prepare it again.") from error
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)

    def encode(self, text: str, second_text: str | None = None) -> NDArray[Any]:
        return self.run(self.tokenize(text, second_text))

    def tokenize(self, text: str, second_text: str | None = None) -> Encoding:
        return self._tokenizer.encode(text, second_text)

    def run(self, tokens: Encoding) -> NDArray[Any]:
        offered = {
            "input_ids": tokens.ids,
            "token_type_ids": tokens.type_ids,
            "attention_mask": tokens.attention_mask,
            "position_ids": range(len(tokens)),
        }
        inputs = {name: np.array([offered[name]], np.int64) for name in self._inputs}
        return np.asarray(self._session.run(None, inputs)[0][0])
