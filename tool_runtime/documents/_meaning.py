"""Sentence embeddings from a real multilingual model, which is installed on first use.

The model is a small BERT. Running it with NumPy takes the forty lines below, where PyTorch would be a download of
gigabytes for each student on Linux.
"""

import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from tool_runtime import extras
from tool_runtime.errors import Explained, short
from tool_runtime.paths import cache_folder

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"  # Apache-2.0
PACKAGES = ("huggingface_hub", "safetensors", "sentencepiece")  # The extra called "meaning".
MAX_TOKENS = 126  # It was trained on 128, two of which mark the start and the end.
_VOCABULARY, _WEIGHTS = "sentencepiece.bpe.model", "model.safetensors"
_FILES = {_VOCABULARY: 5, _WEIGHTS: 475}  # In megabytes.
_WORDS = "embeddings.word_embeddings.weight"  # Four fifths of the file. Only the rows that a text needs are read.
_START, _END, _UNKNOWN = 0, 2, 3  # The model's number for any other token is one more than the vocabulary's.
_LAYERS, _HEADS = 12, 12


class NoMeaning(Explained, RuntimeError):
    """The embedding model is not there, and could not be fetched."""


def _folder() -> Path:
    return cache_folder() / "embeddings" / MODEL.partition("/")[2]


def has_meaning() -> bool:
    """Is the embedding model installed, so that a search by meaning needs no download?"""
    return all(map(find_spec, PACKAGES)) and all((_folder() / name).is_file() for name in _FILES)


def install() -> None:
    if has_meaning():
        return
    if size := sum(megabytes for name, megabytes in _FILES.items() if not (_folder() / name).is_file()):
        print(f"Installing the embedding model, a download of {size} MB. This happens once.", file=sys.stderr)
    go_on = 'Check the network and the disk, and try again. Meanwhile, search by="keywords".'
    extras.install(PACKAGES, 'Meanwhile, search by="keywords".')
    from huggingface_hub import hf_hub_download

    try:
        for name in _FILES:
            hf_hub_download(MODEL, name, local_dir=_folder(), token=False)
    except Exception as error:  # The hub's client raises its own errors, and its HTTP library's.
        raise NoMeaning(f"Cannot download {MODEL}: {short(str(error))}. {go_on}") from None


@cache
def _loaded(folder: Path) -> tuple[Any, dict[str, Any]]:
    from safetensors import safe_open
    from sentencepiece import SentencePieceProcessor

    try:
        with safe_open(folder / _WEIGHTS, "numpy") as file:
            weights = {name: file.get_tensor(name) for name in set(file.keys()) - {_WORDS}}
        return SentencePieceProcessor(model_proto=(folder / _VOCABULARY).read_bytes()), weights
    except Exception:  # Both libraries raise a bare Exception.
        raise NoMeaning(f"The embedding model is damaged. Delete {folder}, and try again.") from None


def embed(text: str) -> Any:
    """384 numbers of length 1. The dot product of two says how alike their meanings are.

    A text that is longer than the model was trained on is read in pieces, so that none of it is ignored.
    """
    vocabulary, weights = _loaded(_folder())
    tokens = [number + 1 if number else _UNKNOWN for number in vocabulary.encode(text.encode("utf-8", "replace"))]
    pieces = [tokens[start : start + MAX_TOKENS] for start in range(0, len(tokens), MAX_TOKENS)] or [[]]
    mean = np.concatenate([_bert(_rows([_START, *piece, _END]), weights) for piece in pieces]).mean(0)
    return (mean / np.linalg.norm(mean)).astype("<f4")


def _rows(tokens: list[int]) -> Any:
    from safetensors import safe_open

    with safe_open(_folder() / _WEIGHTS, "numpy") as file:
        table = file.get_slice(_WORDS)
        return np.concatenate([table[token : token + 1] for token in tokens])


def _bert(words: Any, weights: dict[str, Any]) -> Any:
    def dense(x: Any, name: str) -> Any:
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def normed(x: Any, name: str) -> Any:
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-12)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    place, kind = (weights[f"embeddings.{name}_embeddings.weight"] for name in ("position", "token_type"))
    x = normed(words + place[: len(words)] + kind[0], "embeddings")
    for layer in (f"encoder.layer.{number}" for number in range(_LAYERS)):
        query, key, value = (
            dense(x, f"{layer}.attention.self.{name}").reshape(len(words), _HEADS, -1).swapaxes(0, 1)
            for name in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(1, 2) / query.shape[-1] ** 0.5
        shares = np.exp(scores - scores.max(-1, keepdims=True))
        heard = (shares / shares.sum(-1, keepdims=True) @ value).swapaxes(0, 1).reshape(x.shape)
        x = normed(x + dense(heard, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        wide = dense(x, f"{layer}.intermediate.dense")
        wide = 0.5 * wide * (1 + np.tanh(0.7978846 * (wide + 0.044715 * wide * wide * wide)))  # GELU
        x = normed(x + dense(wide, f"{layer}.output.dense"), f"{layer}.output")
    return x
