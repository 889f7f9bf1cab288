import pytest

from fervor.errors import FervorError

PROSE = "It broke on the first day"
OTHER = "Thank you so much for writing to us about this matter today"


def table(**columns):
    rows = [list(columns), list(columns.values())]
    return "".join(",".join(row) + "\n" for row in rows)


@pytest.mark.parametrize(
    "name",
    [
        *("text", "Review", "reviewText", "REVIEWTEXT", "review_body", "reviews.text", "Comments"),
        *("Customer Feedback", "reviewer_comment", "Survey comment (optional)", "Reseña"),
    ],
)
@pytest.mark.parametrize(
    "decoy",
    [
        "Developer Reply Text",
        "replyContent",
        "owner_response",
        "reviewer",
        "Reviewer Name",
        "context",
    ],
)
def test_the_text_is_found_beside_someone_elses_words(texts, name, decoy):
    assert texts(table(**{decoy: OTHER, name: PROSE})) == [PROSE]


@pytest.mark.parametrize(
    "columns",
    [
        {"reviews": "120", "comment": PROSE},
        {"review": "Bad", "comment": PROSE},
        {"product_description": OTHER, "review": PROSE},
        {"content": "https://example.com/a", "message": PROSE},
    ],
)
def test_content_breaks_a_tie(texts, columns):
    assert texts(table(**columns)) == [PROSE]


@pytest.mark.parametrize(
    "columns",
    [
        {"reviewer_name": "Someone", "reply": OTHER},
        {"Positive_Review": PROSE, "Negative_Review": PROSE},
        {"alpha": PROSE, "beta": OTHER},
    ],
)
def test_doubt_lists_the_columns_and_the_option_that_settles_it(texts, columns):
    with pytest.raises(FervorError, match=f"{', '.join(columns)}. Give text_column="):
        texts(table(**columns))
    first = next(iter(columns))
    assert texts(table(**columns), text_column=first.upper()) == [columns[first]]


def test_the_other_roles_pass_over_their_lookalikes(read):
    (review,) = read(
        table(
            reviewer_id="u1",
            review_id="r1",
            product_title="Kettle",
            review_headline="Bad",
            rating_count="3",
            avg_rating="4",
            star_rating="1",
            brand_name="Acme",
            reply_date="2024-05-05",
            review_time="3 months ago",
            review_date="2024-03-05",
            review_body=PROSE,
        )
    )
    assert (review.id, review.title, review.rating, review.brand) == ("r1", "Bad", 1, "Acme")
    assert review.time.startswith("2024-03-05")


def test_an_id_that_repeats_is_not_the_reviews(read):
    assert [review.id for review in read("id,text\nk1,Good\nk1,Bad\nk1,Fine\n")] == [None] * 3


def test_a_column_can_be_left_out(read):
    assert read(table(title="A Terrible Year", text=PROSE), title_column="none")[0].title is None


@pytest.mark.parametrize("content", ["text,shop\nGood,Acme\n", '{"text": "Good", "shop": "Acme"}'])
def test_a_named_column_must_be_there(read, content):
    with pytest.raises(FervorError, match=r"no column 'store'.*text, shop"):
        read(content, "export", brand_column="store")


@pytest.mark.parametrize("name", ["zK9pd", "Текст отзыва", "Tell us about your visit", "Response"])
@pytest.mark.parametrize(
    "other",
    ["3 months ago", "12 High Street Old Town", "Acme Steel Kettle Pro", "4 out of 5 stars"],
)
def test_the_only_prose_is_the_text(texts, name, other):
    assert texts(table(**{"aB3xq": other, name: PROSE})) == [PROSE]


def test_a_first_review_is_not_taken_for_a_header(read):
    with pytest.raises(FervorError, match="no_header=True"):
        read(f"Ana,Worst kettle ever\nBob,{PROSE}\n")


def test_several_text_columns_are_joined(texts):
    content = "Pros,Cons\nCheap,Loud!\n,Broke\n"
    assert texts(content, text_column=("pros", "cons")) == ["Cheap. Loud!", "Broke"]
    with pytest.raises(FervorError, match="no column 'other'"):
        texts(content, text_column=("pros", "other"))
