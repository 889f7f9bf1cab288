import pytest

from fervor.errors import FervorError

HEADER = "id,text,rating\n"
ROWS = "1,It broke,1\n2,I love it,5\n"


@pytest.mark.parametrize(
    "extra",
    [
        *(
            HEADER,
            f"\ufeff{HEADER}",
            '"ID","Text","Rating"\n',
            "Total,2 reviews,6\n",
            "TOTAL:,,6\n",
        ),
        *("Average,,3.0\n", ",Total,6\n", ",Average rating,3\n", "Gesamt,2,6\n", "Total (2),,\n"),
    ],
)
@pytest.mark.parametrize("after", ["", "3,So so,3\n"])
def test_a_row_of_layout_is_no_review(read, told, extra, after):
    expected = [("1", 1), ("2", 5), ("3", 3)][: 2 + bool(after)]
    assert [(r.id, r.rating) for r in read(HEADER + ROWS + extra + after)] == expected
    assert "Skipped 1" in told[-1]


@pytest.mark.parametrize(
    "content",
    [
        "text,rating\nAverage,3\nTotal rubbish,1\n",
        "title,text,rating\nAverage,,3\nMean,,1\n",
        "brand,text,rating\nTotal,Good fuel,5\nTotal,5 stars,5\n",
        "brand,text,date\nTotal,,2024-03-05\nShell,Fine,2024-03-05\n",
        "review\nAverage\nTotal\n",
    ],
)
def test_a_review_is_no_totals_row(read, content):
    assert len(read(content)) == 2


@pytest.mark.parametrize("first", ["1,,", ",,4", ",,★★", "A7,Bad,", ",👍,"])
def test_a_first_review_with_gaps_is_no_row_of_units(read, first):
    assert len(read(f"{HEADER}{first}\n{ROWS}")) == 3


@pytest.mark.parametrize("content", ["Said\nAwful\n10/10\n", "id,text\n,Awful\n2,10/10\n"])
def test_a_review_above_one_of_figures_is_no_row_of_units(texts, content):
    assert texts(content)[-2:] == ["Awful", "10/10"]


def test_a_sum_with_no_label_costs_no_rating(read):
    assert [review.rating for review in read(HEADER + ROWS + ",,6\n")] == [1, 5, None]


def test_a_second_header_in_another_order_is_refused(read):
    with pytest.raises(FervorError, match="another order"):
        read(HEADER + ROWS + "text,id,rating\nFine,3,3\n")


@pytest.mark.parametrize("header", ["What went wrong?", "Feedback"])
@pytest.mark.parametrize("row", ["Cy,I love it so much,Comment,Store", "Cy,Comment,Other,Web"])
def test_a_cell_named_like_a_header_is_data(texts, header, row):
    rows = ["Ana,It broke in a day,Complaint,Web", "Bob,Worst kettle ever,Complaint,Web", row]
    rows += ["Di,Awful and quite useless,Complaint,Web"]
    found = texts("\n".join([f"Customer,{header},Type,Channel", *rows]))
    assert found == [row.split(",")[1] for row in rows]


def test_the_header_may_lie_under_details_as_wide(texts):
    assert texts("Report,Spring\nMade by,Ana\nName,Comment\nBob,It broke in a day\n") == [
        "It broke in a day"
    ]


def test_the_apostrophe_in_our_own_csv_is_not_read(texts):
    assert texts("text,p_very_negative\n'- too small,0.5\n'Tis good,0\n") == [
        "- too small",
        "'Tis good",
    ]
