"""The files that make up an encoder."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy.exc import OperationalError

from ...common.problems import Invalid, Problem

_NEEDED: dict[str, list[tuple[str, ...]]] = {
    "its configuration": [("config.json",)],
    "a vocabulary": [("tokenizer.json",), ("vocab.txt",), ("vocab.json", "merges.txt")],
    "weights": [("model.safetensors",), ("pytorch_model.bin",)],
}
"""Each part of an encoder, with the sets of files that can supply it, best first."""
_OPTIONAL = ("tokenizer_config.json", "sentence_bert_config.json")
FILES = (*(file for forms in _NEEDED.values() for form in forms for file in form), *_OPTIONAL)


def encoder_files(name: str, has: Callable[[str], bool]) -> list[str]:
    """The files to load, of all that a model offers."""
    files: list[str] = []
    for part, forms in _NEEDED.items():
        if not (found := next((form for form in forms if all(map(has, form))), None)):
            raise Invalid(
                f"{name} is not an encoder: it lacks {part} ({' or '.join(form[0] for form in forms)})."
            )
        files += found
    return files + list(filter(has, _OPTIONAL))


def files_in(folder: Path) -> list[Path]:
    return [folder / file for file in encoder_files(str(folder), lambda file: (folder / file).is_file())]


@contextmanager
def trying_out(name: str) -> Iterator[None]:
    """Around an encoder's first use. Each file format and architecture fails in its own way."""
    try:
        yield
    except Problem, OperationalError:
        raise
    except Exception as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())[:200]
        raise Invalid(f"{name} does not load as a text encoder ({cause}).") from error
