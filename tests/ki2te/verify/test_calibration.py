import pytest

from ki2te.verify import evaluation
from ki2te.verify.evaluation import evaluate_verification
from pipelines.store.pairs import Pair

CLAIM = "Masks reduce the spread of COVID-19."
DRUGS = ["Alvorin", "Bexotam", "Corvalin", "Dunerol", "Elvax"]


def pair(claim, evidence, stance, split="train", dataset="mine", paper_id=None):
    fields = {"claim": claim, "evidence": evidence, "stance": stance, "split": split}
    return Pair(dataset=dataset, key=claim + evidence, family=claim, paper_id=paper_id, **fields)


def contrary_pairs():
    """Labelled the wrong way round, so that their effect can't be missed."""
    for drug in DRUGS:
        yield pair(f"{drug} cures flu.", f"{drug} cured flu.", "refutes")
        yield pair(f"{drug} cures flu.", f"{drug} did not cure flu.", "supports")
        yield pair(f"{drug} cures flu.", "It rained.", "neither")


def test_calibration_changes_stances_until_it_is_reset(cli, library, add):
    add(*contrary_pairs(), pair("Held out.", "Not learnt from.", "neither", split="dev"))
    counts = cli("calibrate", "--json").json
    assert counts == {"pairs_neither": 5, "pairs_refutes": 5, "pairs_supports": 5}
    assert cli("verify", CLAIM, "--json").json["verdict"] != "supported"
    cli("calibrate", "--reset")
    assert cli("verify", CLAIM, "--json").json["verdict"] == "supported"


def test_calibration_needs_pairs(cli, library):
    assert "ki2te import check-covid" in cli("calibrate", code=1).err


def test_calibration_needs_the_extra(cli, library, without_extra):
    assert ".[transformers]" in cli("calibrate", code=1).err


@pytest.fixture
def held_out(library, add):
    add(
        pair(CLAIM, "-", "supports", "dev", paper_id="masks"),
        pair(
            "Hydroxychloroquine reduces deaths from COVID-19.",
            "-",
            "refutes",
            "dev",
            paper_id="hcq",
        ),
        pair("Its paper is gone.", "-", "refutes", "dev", paper_id="gone"),
        pair(CLAIM, "It rained.", "neither", "dev", dataset="second"),
    )
    return library


def test_evaluation_reports_both_settings_and_stores_nothing(cli, held_out, add):
    add(*contrary_pairs())
    report = evaluate_verification(held_out)
    figures = {(figure.measure, figure.setting): figure for figure in report.figures}
    given = figures[evaluation.GIVEN, "untrained"]
    assert (given.value, given.count, round(given.low, 2), given.high) == (1, 2, 0.34, 1)
    assert figures[evaluation.GIVEN, "calibrated"].value == 0
    assert figures[evaluation.RIGHT, "untrained"].value == 1
    assert figures[evaluation.NEUTRAL, "untrained"].value == 0
    assert figures[evaluation.UNRELATED, "untrained"].value == 1
    assert any("1 left out" in note for note in report.notes)
    assert cli("verify", CLAIM, "--json").json["verdict"] == "supported"


def test_without_the_extra_only_the_search_is_evaluated(held_out, without_extra):
    report = evaluate_verification(held_out)
    assert [(figure.measure, figure.value) for figure in report.figures] == [(evaluation.FOUND, 1)]
    assert any(".[transformers]" in note for note in report.notes)


def test_no_pairs_no_report(library):
    assert evaluate_verification(library) is None
