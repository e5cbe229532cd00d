"""A worker's job: turn a batch of records into a chunk of output."""

from typing import NamedTuple

import spacy

from ..formats import BrokenRecord
from ..pipeline.loading import load_pipeline
from .annotate import Annotator
from .batches import Item
from .inputs import Batch, Position
from .job import Job


class Chunk(NamedTuple):
    """A batch's results, ready to be appended to those of the batches before it."""

    data: bytes
    documents: int
    relations: int
    broken: list[BrokenRecord]
    end: Position


class Extractor:
    def __init__(self, job: Job) -> None:
        if job.code:
            spacy.util.import_file("python_code", job.code)
        nlp = load_pipeline(job.model, gpu_id=job.gpu_id)
        self.annotator = Annotator(nlp, given_entities=job.given_entities)
        self.output = job.output

    def __call__(self, batch: Batch) -> Chunk:
        results = self.annotator(batch.items)
        items = [result for result in results if isinstance(result, Item)]
        broken = [result for result in results if isinstance(result, BrokenRecord)]
        relations = sum(len(item.record.positive_relations()) for item in items)
        return Chunk(self.output.encode(items), len(items), relations, broken, batch.end)
