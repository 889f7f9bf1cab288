from fervor.labels import NEITHER, VERY_NEGATIVE
from training.verdicts import read_verdicts


def test_verdicts_may_be_typed_in_a_spreadsheet(tmp_path):
    (path := tmp_path / "v.csv").write_text("Text ; Label\nA brick;Very negative\nFine; neither\n")
    assert read_verdicts([path]) == {"A brick": VERY_NEGATIVE, "Fine": NEITHER}
