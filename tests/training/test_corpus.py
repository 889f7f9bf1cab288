import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fervor.errors import FervorError
from tests.support import rated
from training.corpus import Corpus
from training.intake import for_training, load


@pytest.mark.parametrize(
    "title",
    ["Five Stars", "one star", "5 stars!", "4.0 out of 5 stars", "★★★★★", "9/10", "Cinq étoiles"],
)
def test_a_title_that_only_states_the_rating_is_dropped(title):
    assert Corpus.of(["It boils water"], [5], titles=[title]).texts == ["It boils water"]


@pytest.mark.parametrize(
    ("title", "kept"),
    [
        ("5.0 out of 5 stars Lovely", "Lovely. It boils water"),
        ("One star is too many", "One star is too many. It boils water"),
        (None, "It boils water"),
    ],
)
def test_the_writers_own_title_is_read_with_the_text(title, kept):
    corpus = Corpus.of(["It boils water"], [5], titles=[title])
    assert corpus.texts == [kept]
    assert kept[corpus.title_lengths[0] :] == "It boils water"


def test_ten_points_fold_to_five_stars_and_stay_for_the_lexicon():
    corpus = Corpus.of(list("abcdefghij"), range(1, 11), scale=10)
    assert corpus.stars.tolist() == [1, 1, 2, 2, 3, 3, 4, 4, 5, 5]
    assert corpus.ratings.tolist() == list(range(1, 11))


def test_copies_keep_their_median_rating():
    texts = ["Great!", "great", "GREAT .", "😡", "😍"]
    corpus = Corpus.of(texts, [1, 5, 5, 1, 5], titles=["A", "B", None, None, None]).distinct()
    assert corpus.stars.tolist() == [5, 1, 5]


@settings(max_examples=50)
@given(
    st.lists(st.tuples(st.integers(0, 20), st.booleans(), st.integers(1, 5)), min_size=1),
    st.integers(0, 99),
)
def test_copies_never_cross_a_split_or_a_fold(reviews, seed):
    texts = [f"Review {n}!" if loud else f"review  {n}" for n, loud, _ in reviews]
    corpus = Corpus.of(texts, [star for *_, star in reviews])
    for sides in (corpus.held_out(0.25, seed), corpus.folds(5, seed)):
        places = {(n, side) for (n, *_), side in zip(reviews, sides.tolist(), strict=True)}
        assert len(places) == len({n for n, *_ in reviews})


def test_a_split_holds_out_its_share_of_each_star_and_follows_the_seed():
    corpus = rated.corpus(400)
    train, test = corpus.split(0.25, seed=1)
    assert (len(train), np.bincount(test.stars).tolist()) == (300, [0, 20, 20, 20, 20, 20])
    assert test.texts == corpus.split(0.25, seed=1)[1].texts != corpus.split(0.25, seed=2)[1].texts


def test_a_folder_gives_a_source_for_each_file(tmp_path):
    rated.write_csv(tmp_path / "a.csv", ["It broke", "It works"], [1, 5])
    rated.write_csv(tmp_path / "b.csv", ["A dull film"], ["2/10"])
    (tmp_path / "README.md").write_text("About these files")
    corpus = load([tmp_path])
    assert (corpus.names, corpus.scales) == (("a.csv", "b.csv"), (5, 10))
    assert (corpus.sources.tolist(), corpus.stars.tolist()) == ([0, 0, 1], [1, 5, 1])


def test_copies_and_empty_texts_do_not_count_as_examples():
    texts, stars = rated.invented(50)
    with pytest.raises(FervorError, match=r"Too few examples: 50 .* at least 100"):
        for_training(Corpus.of(texts * 3 + [" "] * 50, stars * 4))


@pytest.mark.parametrize(("rating", "lacking"), [(5, "very negative"), (1, "very positive")])
def test_one_class_is_refused_with_what_is_lacking(rating, lacking):
    with pytest.raises(FervorError, match=f"Only 0 of the 200 reviews are {lacking}"):
        for_training(Corpus.of(rated.invented(200)[0], [rating] * 200))
