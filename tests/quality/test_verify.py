"""Verification on a sample of the held-out claims, among all the papers, with no vectors made."""

import pytest

from ki2te.cli import main
from ki2te.verify import evaluation
from ki2te.verify.evaluation import Sizes, evaluate_verification
from ki2te.verify.same_claim import worded_alike
from pipelines.store import Store, pairs

SAMPLE = Sizes(claims=50, pairs=200, train=90)


@pytest.fixture(scope="module")
def corpus(real_corpus, real_data):
    for kind in ("check-covid", "healthver"):
        with pytest.raises(SystemExit) as stopped:
            main(["import", kind, str(real_data / kind), "--db", str(real_corpus)])
        assert not stopped.value.code
    with Store(real_corpus) as store:
        yield store


@pytest.fixture(scope="module")
def figures(corpus):
    report = evaluate_verification(corpus, sizes=SAMPLE)
    return {(figure.measure, figure.setting): figure.value for figure in report.figures}


def test_the_right_abstract_is_found(figures):
    assert figures[evaluation.FOUND, ""] >= 0.48


@pytest.mark.parametrize("setting", ["untrained", "calibrated"])
def test_verdicts_are_right_and_often_given(figures, setting):
    assert figures[evaluation.GIVEN, setting] >= 0.8
    assert figures[evaluation.RIGHT, setting] >= 0.78
    assert figures[evaluation.ANSWERED, setting] >= 0.34


@pytest.mark.parametrize("setting", ["untrained", "calibrated"])
def test_no_side_is_taken_without_cause(figures, setting):
    assert figures[evaluation.NEUTRAL, setting] <= 0.08
    assert figures[evaluation.UNRELATED, setting] == 1


def test_no_claim_is_taken_for_its_false_twin(corpus):
    with corpus.read() as db:
        stored = pairs.load(db, "check-covid")
    twins = [
        (true.claim, false.claim)
        for true in stored
        for false in stored
        if (true.stance, false.stance, true.family) == ("supports", "refutes", false.family)
    ]
    assert len(twins) > 400
    assert [twin for twin in twins if worded_alike(*twin)] == []
