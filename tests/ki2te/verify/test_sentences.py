import pytest
from hypothesis import given
from hypothesis import strategies as st

from ki2te.verify import claims_in
from ki2te.verify.same_claim import worded_alike
from ki2te.verify.sentences import abbreviations, plain, split_sentences

PIECES = [
    "RESULTS:",
    "Dr.",
    "et al.",
    "(HCQ)",
    "(95% CI",
    ")",
    "[",
    "It",
    "rose.",
    "3.5",
    "?",
    "\n",
]
PROSE = st.lists(st.sampled_from(PIECES) | st.text(max_size=6), max_size=30).map(" ".join)


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Vale et al. (2020) saw 3.5 cases in the U.S. Navy.", "Was it E. coli?", "No."],
        ['She said "it works."', "mRNA lasted 4 days.", "12 patients left."],
    ],
)
def test_sentences_are_split_at_their_ends_only(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


def test_section_headings_are_left_out():
    text = "Conclusions and Relevance: It works. Results We saw it. Results were mixed."
    assert split_sentences(text) == ["It works.", "We saw it.", "Results were mixed."]


def test_a_sentence_is_made_plain_for_the_models():
    spelt_out = abbreviations("We gave hydroxychloroquine (HCQ) in intensive care units (ICUs).")
    sentence = "HCQ did not clear SARS-CoV-2 (RR 1.1 [95% CI 0.9-1.3]) in ICUs (12 beds)."
    assert plain(sentence, spelt_out) == (
        "hydroxychloroquine did not clear COVID-19 in intensive care units (12 beds)."
    )


@pytest.mark.parametrize("name", ["SARS-CoV-2", "novel coronavirus", "COVID-19 coronavirus"])
def test_the_virus_has_one_name(name):
    assert plain(f"Sunlight kills {name}.") == "Sunlight kills COVID-19."


@given(PROSE)
def test_every_sentence_is_a_quotation(text):
    for sentence in split_sentences(text):
        assert sentence in text
        assert "\n" not in plain(sentence, abbreviations(text))


@given(PROSE)
def test_a_negation_always_makes_another_claim(text):
    assert not worded_alike(f"Masks work {text}", f"Masks never work {text}")


def test_an_article_yields_a_few_distinct_claims():
    drugs = ["Alvorin", "Bexotam", "Corvalin", "Dunerol", "Elvax", "Fentor", "Gorvin"]
    article = " ".join(f"{drug} cures the flu. {drug} really cures the flu." for drug in drugs)
    assert claims_in(article) == [f"{drug} cures the flu." for drug in drugs[:5]]
    assert claims_in("The mayor opened a bridge.", is_article=True) == []
