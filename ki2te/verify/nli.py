"""The natural language inference model: does a premise entail a claim, or contradict it?"""

import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ki2te.encoders.hub import local_first
from pipelines.errors import UserError, require

DEFAULT = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
REVISIONS = {
    DEFAULT: "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    "cross-encoder/nli-deberta-v3-xsmall": "a150876415327c80daeff35ca6f68f5ed8cf5c24",
}
LABELS = ("entailment", "contradiction", "neutral")
MAX_TOKENS = 320
BATCH = 16
REMEMBERED = 5000


def model_name(setting: str) -> str:
    return DEFAULT if setting == "default" else setting


@cache
def load_nli(name: str) -> "Nli":
    """Raises MissingExtra without sentence-transformers."""
    return Nli(name)


class Nli:
    def __init__(self, name: str) -> None:
        library = require("sentence_transformers", "transformers")
        require("transformers", "transformers").logging.disable_progress_bar()
        folder = Path(name).expanduser()
        if not folder.is_dir() and (folder.is_absolute() or name.startswith(".")):
            raise UserError(f"There is no folder {folder}. Check the setting 'stance_model'.")

        def load(local_files_only: bool) -> Any:
            return library.CrossEncoder(
                str(folder) if folder.is_dir() else name,
                revision=REVISIONS.get(name),
                local_files_only=local_files_only,
                max_length=MAX_TOKENS,
                # The default model is saved in half precision, which a CPU is very slow at.
                model_kwargs={"dtype": "float32"},
            )

        self._model = local_first(name, load)
        places = {label.lower(): place for place, label in self._model.config.id2label.items()}
        if places.keys() != set(LABELS):
            raise UserError(
                f"{name} is not an NLI model: its labels are not {', '.join(LABELS)}. "
                "Change the setting 'stance_model', or remove it."
            )
        self._columns = [places[label] for label in LABELS]
        self._lock = threading.Lock()
        self._recent: dict[tuple[str, str], NDArray[np.float32]] = {}

    def logits(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float64]:
        """A row for each premise and claim, in the order of LABELS."""
        with self._lock:
            if len(self._recent) > REMEMBERED:
                self._recent.clear()
            if new := [pair for pair in dict.fromkeys(pairs) if pair not in self._recent]:
                rows = self._model.predict(
                    new, batch_size=BATCH, activation_fn=lambda x: x, show_progress_bar=False
                )
                self._recent.update(zip(new, rows[:, self._columns], strict=True))
            found = [self._recent[pair] for pair in pairs]
        return np.array(found, dtype=np.float64).reshape(-1, len(LABELS))
