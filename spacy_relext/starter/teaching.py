"""Train the fast model on what a slower, better pipeline finds in unlabelled texts."""

from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from spacy.cli.train import train

from ..formats import read_records, write_records
from ..formats.common.files import atomic_output
from ..formats.common.inputs import Paths
from ..mining import extract_records
from ..pipeline.loading import load_pipeline
from .preparing import prepare_training


def teach(
    teacher: str | Path,
    texts: Paths,
    output: str | Path,
    *,
    annotated: Paths = (),
    given_entities: bool = False,
    vectors: str | None = None,
    seed: int = 0,
    gpu_id: int = -1,
    overwrite: bool = False,
    **reading: Any,
) -> None:
    """Save at `output` a pipeline that learned from the `teacher` and from any `annotated` data.

    The arguments are the options of `spacy relext teach`. `reading` applies to the texts.
    """
    inputs = [*_listed(texts), *_listed(annotated)]
    with (
        atomic_output(output, overwrite=overwrite, inputs=inputs) as draft,
        TemporaryDirectory(dir=draft.parent) as scratch,
    ):
        gold = list(read_records(annotated)) if annotated else []
        nlp = load_pipeline(teacher, gpu_id=gpu_id)
        known = {record.text for record in gold}
        unlabelled = read_records(texts, annotations=given_entities, **reading)
        found = extract_records(
            nlp, (r for r in unlabelled if r.text not in known), given_entities=given_entities
        )
        write_records(chain(gold, found), data := Path(scratch, "data.jsonl"))
        config = prepare_training(
            data,
            scratch,
            optimize="efficiency",
            vectors=vectors,
            lang=nlp.lang,
            given_entities=given_entities,
            seed=seed,
        ).config
        train(config, scratch, use_gpu=gpu_id)
        Path(scratch, "model-best").rename(draft)


def _listed(paths: Paths) -> list[str | Path]:
    return [paths] if isinstance(paths, str | Path) else list(paths)
