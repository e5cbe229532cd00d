"""Train the recommended pipeline on the small demo corpus, and show what it finds in new text."""

import logging
from pathlib import Path

import spacy
from spacy.cli.train import train
from spacy.tokens import Doc

from spacy_relext import render

ROOT = Path(__file__).parent.parent
CORPUS = ROOT / "assets/demo"
OUTPUT = ROOT / "training/demo"


def train_demo(output: Path, steps: int) -> Path:
    """Train with no download, and give the pipeline's folder."""
    overrides = {
        "paths.train": str(CORPUS / "train.jsonl"),
        "paths.dev": str(CORPUS / "dev.jsonl"),
        "paths.pretrained": None,
        "paths.names": None,
        "paths.hierarchy": None,
        "training.max_steps": steps,
        "training.eval_frequency": 200,
        "training.batcher.words": 240,
    }
    train(ROOT / "configs/sor.cfg", output, overrides=overrides)
    return output / "model-last"


def show(doc: Doc) -> None:
    print(f"\n{doc.text}")
    for relation in doc._.relations:
        head, tail = relation.head.text, relation.tail.text
        print(f"    {head} --{relation.label}--> {tail}  ({relation.score:.2f})")
    if not doc._.relations:
        print("    no relation")


def main() -> None:
    # The linker would warn that this corpus has no ids.
    spacy.util.logger.setLevel(logging.ERROR)
    pipeline = train_demo(OUTPUT, steps=600)
    passages = (CORPUS / "unseen.txt").read_text(encoding="utf-8").splitlines()
    docs = list(spacy.load(pipeline).pipe(passages))
    print("\nPassages that the pipeline has not seen:")
    for doc in docs:
        show(doc)
    page = OUTPUT / "relations.html"
    render(docs, title="spacy-relext demo").save(page)
    print(f"\nThe pipeline is in {pipeline.relative_to(ROOT)}.")
    print(f"To see these relations drawn, open {page.resolve().as_uri()}")


if __name__ == "__main__":
    main()
