import pytest

from ki2te.verify import Verifier

OPPOSITES = [
    ("Masks reduce the spread of COVID-19.", "Masks don’t reduce the spread of COVID-19."),
    ("Masks reduce the spread of COVID-19.", "Masks increase the spread of COVID-19."),
    ("Masks reduce the spread of COVID-19.", "Masks fail to reduce the spread of COVID-19."),
    ("Vaccines cause autism in children.", "It is a myth that vaccines cause autism in children."),
    ("Vaccines cause heart inflammation.", "Vaccines prevent heart inflammation."),
    ("The vaccine is safe in pregnancy.", "The vaccine is unsafe in pregnancy."),
    ("Flu is deadlier than COVID-19.", "COVID-19 is deadlier than flu."),
    ("Vitamin D deficiency causes COVID-19.", "Vitamin D deficiency is caused by COVID-19."),
    ("The vaccine is 95% effective.", "The vaccine is 5% effective."),
    ("Blood type A raises the risk of flu.", "Blood type O raises the risk of flu."),
    ("Garlic cures COVID-19.", "Remdesivir cures COVID-19."),
]


@pytest.fixture(params=["with the extra", "without it"])
def ratings(request, store):
    if request.param == "without it":
        request.getfixturevalue("without_extra")
    verifier = Verifier(store)
    return lambda claim: sorted(each.review.rating for each in verifier.verify(claim).fact_checks)


def test_every_review_of_the_same_claim_is_listed(fact_check, ratings):
    fact_check("A Facebook post says that eating garlic cures the coronavirus", "False")
    assert ratings("Garlic can cure Covid-19!") == ["False"]
    fact_check("A Facebook post says that eating garlic cures the coronavirus", "Unproven", "Other")
    assert ratings("Garlic can cure Covid-19!") == ["False", "Unproven"]


@pytest.mark.parametrize(("stored", "asked"), OPPOSITES)
def test_the_rating_of_another_claim_is_not_passed_on(fact_check, ratings, stored, asked):
    fact_check(stored, "stored")
    assert ratings(asked) == []
    fact_check(asked, "asked")
    assert ratings(stored) == ["stored"]


def test_the_extra_also_finds_a_paraphrase(cli, fact_check):
    fact_check("COVID-19 vaccines make women infertile.", "False")
    result = cli("verify", "The coronavirus vaccine causes infertility in women.", "--json")
    assert result.json["fact_checks"] == [
        {
            "claim": "COVID-19 vaccines make women infertile.",
            "rating": "False",
            "publisher": "Fennick Facts",
            "url": "https://facts.example/Fennick Facts/39",
            "title": None,
            "published": None,
        }
    ]
    assert "No papers are stored" in result.err
