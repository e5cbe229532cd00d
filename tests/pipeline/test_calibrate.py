from dataclasses import replace

import pytest
import spacy

from spacy_relext import RelextError, calibrate


def test_training_saves_a_calibration_for_given_and_for_predicted_entities(trained_path):
    extractor = spacy.load(trained_path).get_pipe("relation_extractor")
    given, predicted = extractor.calibration(True), extractor.calibration(False)
    assert extractor.cfg["calibrations"].keys() == {"given", "predicted"}
    assert extractor.thresholds(given_entities=True) == given.thresholds
    assert set(given.thresholds) == set(predicted.thresholds) == {"causes", "treats"}


def test_calibrated_scores_add_up_to_the_number_of_relations(kit, small, demo_dev):
    calibrate(small, demo_dev)
    small.get_pipe("relation_extractor").threshold = 0.0
    total = sum(sum(kit.scores(kit.run(small, record)).values()) for record in demo_dev)
    assert total == pytest.approx(sum(len(record.relations) for record in demo_dev), rel=0.05)


def test_calibrating_twice_changes_nothing_and_keeps_the_users_threshold(small, demo_dev):
    extractor = small.get_pipe("relation_extractor")
    extractor.threshold = {"causes": 0.9}
    first = calibrate(small, demo_dev[:20]).get_pipe("relation_extractor").calibration(True)
    calibrate(small, demo_dev[:20])
    assert extractor.calibration(True) == first
    assert extractor.thresholds() == first.thresholds | {"causes": 0.9}


def test_dev_data_without_candidates_leaves_the_default_threshold(kit, small):
    calibrate(small, [kit.record("Only [tremor|Disease].")])
    assert small.get_pipe("relation_extractor").thresholds() == {"causes": 0.5, "treats": 0.5}


def test_dev_data_without_annotation_is_refused(small, demo_dev):
    with pytest.raises(RelextError, match="no relation annotation"):
        calibrate(small, [replace(record, relations=None) for record in demo_dev])
