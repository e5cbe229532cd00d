"""What a run does, in a form that can be sent to a worker, and the worker that does it."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import spacy

from ..formats import BrokenRecord
from ..pipeline.loading import load_pipeline
from ..records.errors import RelextError
from .annotate import Annotator
from .batches import Batch, Chunk, Item
from .earlier_results import is_run_file
from .output import Output


@dataclass(frozen=True)
class Job:
    """`reading` holds the keyword arguments of `read_records`."""

    model: str
    output: Output
    code: Path | None
    given_entities: bool
    threshold: float | None
    batch_size: int
    gpu_id: int
    reading: dict[str, Any]
    has_several_files: bool

    def options(self) -> dict[str, Any]:
        """The options that shape the output, and so must not change when a run is resumed."""
        return {
            "given_entities": self.given_entities,
            "threshold": self.threshold,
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


@dataclass
class Worker:
    """Turns batches into chunks. It loads the pipeline for the first, in the process it is in."""

    job: Job

    @cached_property
    def annotator(self) -> Annotator:
        if self.job.code:
            spacy.util.import_file("python_code", self.job.code)
        nlp = load_pipeline(self.job.model, gpu_id=self.job.gpu_id)
        return Annotator(nlp, self.job.given_entities, self.job.threshold)

    def __call__(self, batch: Batch) -> Chunk:
        results = self.annotator(batch.items)
        items = [result for result in results if isinstance(result, Item)]
        broken = [result for result in results if isinstance(result, BrokenRecord)]
        relations = sum(len(item.record.positive_relations()) for item in items)
        data = self.job.output.encode(items)
        return Chunk(data, len(items), relations, broken, batch.end, batch.notes)
