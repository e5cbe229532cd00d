"""What a run does, in a form that can be sent to a worker."""

import hashlib
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import spacy

from ..records.errors import RelextError
from .output import Output, is_run_file


@dataclass(frozen=True)
class Job:
    """`reading` holds the keyword arguments of `read_records`."""

    model: str
    output: Output
    code: Path | None
    given_entities: bool
    batch_size: int
    gpu_id: int
    reading: dict[str, Any]

    def options(self) -> dict[str, Any]:
        """The options that shape the output, and so must not change when a run is resumed."""
        return {
            "given_entities": self.given_entities,
            "batch_size": self.batch_size,
            "output_format": self.output.format,
            **{name: value and str(value) for name, value in self.reading.items()},
        }

    def model_digest(self) -> str:
        """A checksum of the pipeline's files, its custom code and this package's version."""
        files = [
            path
            for path in sorted(self._folder().rglob("*"))
            if path.is_file() and path.suffix != ".pyc" and not is_run_file(path)
        ]
        digest = hashlib.sha256(version("spacy-relext").encode())
        for path in [*files, self.code] if self.code else files:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()

    def language(self) -> str:
        return spacy.util.load_meta(self._folder() / "meta.json")["lang"]

    def _folder(self) -> Path:
        if spacy.util.is_package(self.model):
            return spacy.util.get_package_path(self.model)
        if not Path(self.model, "meta.json").is_file():
            raise RelextError(f"'{self.model}' is neither an installed pipeline nor its folder.")
        return Path(self.model)
