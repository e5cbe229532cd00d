"""A component for `--code` that relates each drug to each disease, and misbehaves on request."""

import os
import signal
import time
from pathlib import Path

from spacy.language import Language

from spacy_relext.doc.predictions import store_predictions
from spacy_relext.doc.storage import to_record
from spacy_relext.records import Relation
from spacy_relext.records.errors import RelextError


@Language.factory("test_rules")
def make_rules(nlp, name):
    return Rules()


class Rules:
    loads = 0

    def __init__(self):
        Rules.loads += 1

    def __call__(self, doc):
        return next(self.pipe([doc]))

    def pipe(self, docs, batch_size=None):
        docs = list(docs)
        for doc in docs:
            record = to_record(doc)
            self.misbehave(record)
            entities = record.entities or []
            # The score shows the batch, so that equal outputs mean equal batches.
            score = 1 / len(docs)
            relations = [
                Relation(head, tail, "causes", score)
                for head, drug in enumerate(entities)
                for tail, disease in enumerate(entities)
                if (drug.label, disease.label) == ("Chemical", "Disease")
            ]
            store_predictions(doc, "rules", entities, relations)
        yield from docs

    def misbehave(self, record):
        if "REFUSE" in record.text:
            raise RelextError("the document has too many mentions")
        if "CRASH" in record.text:
            raise IndexError("list index out of range")
        if "interrupt" in record.meta and Path(record.meta["interrupt"]).exists():
            raise KeyboardInterrupt
        if "note" in record.meta:
            with Path(record.meta["note"]).open("a") as file:
                file.write(f"{record.id} {os.getpid()} {os.getppid()} {Rules.loads}\n")
        while "gate" in record.meta and Path(record.meta["gate"]).exists():
            time.sleep(0.05)
        # Kills the process once, if the file that the record names exists.
        if "fuse" in record.meta and Path(record.meta["fuse"]).exists():
            Path(record.meta["fuse"]).unlink()
            os.kill(os.getpid(), signal.SIGKILL)
