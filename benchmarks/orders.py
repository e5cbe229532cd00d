"""Compare orders of scoring on generated texts whose entities connect only through other words.

Each letter is a key. An entity has two, and a link leads from one to another:

    then aORc aTOn the nORm

There is no encoder, so no entity's vector knows of any link. docs/results.md has the tasks.
"""

import argparse
import random
import statistics
from itertools import pairwise

import spacy
from spacy.language import Language
from thinc.api import fix_random_seed

from spacy_relext import Entity, Mention, Record, Relation, calibrate, evaluate
from spacy_relext.training.corpus import make_example
from spacy_relext.training.optimizer import make_adam, warmup_and_decay

PAIRS, WIDTH = 2, 64
KEYS = "abcd", "ghij", "mnop"  # Of sources, of the middle of a chain, and of targets.
FILLERS = ["so", "then", "the", "was", "very", "under", "some", "with"]
# With some links missing, one hop alone says something, which gives training a place to start.
MISSING_LINKS = 0.3
TRAIN_TEXTS, DEV_TEXTS, TEST_TEXTS, BATCH = 2000, 200, 500, 64

SCORERS = {
    "first order": {"order": 1},
    "second order": {"order": 2},
    "third order": {"order": 3},
    "composition": {"order": 2, "latent_types": 4},
}
TASKS = {
    "one link": ["first order", "second order"],
    "two links": ["second order", "third order"],
    "two kinds": ["second order", "composition"],
}


def make_record(task: str, chance: random.Random) -> Record:
    """Link each source to one target, by its first key or, for "two kinds", by either."""
    sources, middles, targets = (chance.sample(keys, len(keys)) for keys in KEYS)
    entities, relations = [], []
    words: list[tuple[str, Entity | None]] = [(word, None) for word in chance.sample(FILLERS, 4)]
    for _ in range(PAIRS):
        sides = [chance.randrange(2) if task == "two kinds" else 0 for _ in range(2)]
        chain = []
        for label, keys, side in [("source", sources, sides[0]), ("target", targets, sides[1])]:
            own = keys.pop(), keys.pop()
            chain.append(own[side])
            entities.append(Entity(label, []))
            words.append(("OR".join(own), entities[-1]))
        if task == "two links":
            chain.insert(1, middles.pop())
        links = [link for link in pairwise(chain) if chance.random() >= MISSING_LINKS]
        words += [("TO".join(link), None) for link in links]
        if len(links) == len(chain) - 1:
            label = ["first keys", "mixed keys", "second keys"][sum(sides)]
            relations.append(Relation(len(entities) - 2, len(entities) - 1, label))
    chance.shuffle(words)
    text = ""
    for word, entity in words:
        if entity:
            entity.mentions.append(Mention(len(text), len(text) + len(word)))
        text += f"{word} "
    return Record(text, entities=entities, relations=relations)


def make_pipeline(settings: dict[str, int]) -> Language:
    """Word vectors and the papers' scorer, with no part that sees the whole text."""
    bare = {"encoder": None, "entity_types": False, "structure": False, "pair_width": 0}
    model = {
        "tok2vec": {"width": WIDTH, "rows": 2000, "word_dropout": 0.0},
        "network": {"width": WIDTH, "alpha": 1.0, **bare, **settings},
    }
    nlp = spacy.blank("en")
    nlp.add_pipe("relext", config={"model": model})
    return nlp


def measure(task: str, scorer: str, seed: int, steps: int) -> float:
    """Train, fit the thresholds on dev texts, and give the F1 on test texts."""
    fix_random_seed(seed)
    chance = random.Random(seed)
    train, dev, test = (
        [make_record(task, chance) for _ in range(count)]
        for count in (TRAIN_TEXTS, DEV_TEXTS, TEST_TEXTS)
    )
    nlp = make_pipeline(SCORERS[scorer])
    examples = [make_example(nlp, record, given_entities=True) for record in train]
    nlp.initialize(lambda: examples[:100])
    optimizer = make_adam(warmup_and_decay(0.003, steps), beta2=0.95, averaging=0.0)
    for _ in range(steps):
        nlp.update(chance.sample(examples, BATCH), sgd=optimizer)
        optimizer.step_schedules()
    scores = evaluate(calibrate(nlp, dev), test, given_entities=True).to_json()
    return 100 * scores["relations"]["by_mention"]["micro"]["f"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--steps", type=int, default=500)
    arguments = parser.parse_args()
    print("| Task | Scorer | Mean F1 | By seed |\n| --- | --- | --- | --- |")
    for task, scorers in TASKS.items():
        for scorer in scorers:
            scores = [measure(task, scorer, seed, arguments.steps) for seed in arguments.seeds]
            each = ", ".join(f"{score:.1f}" for score in scores)
            print(f"| {task} | {scorer} | {statistics.mean(scores):.1f} | {each} |", flush=True)


if __name__ == "__main__":
    main()
