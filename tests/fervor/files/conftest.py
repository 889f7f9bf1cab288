import pytest

from fervor.files.layout import Layout
from fervor.files.reader import read_reviews


@pytest.fixture
def told():
    """What the reader has told its user."""
    return []


@pytest.fixture
def save(tmp_path):
    def save(content, name="reviews.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(save, told):
    """The reviews of a file with this content."""
    return lambda content, name="reviews.csv", **layout: read_reviews(
        save(content, name), Layout(**layout), told.append
    )


@pytest.fixture
def texts(read):
    return lambda *arguments, **layout: [review.text for review in read(*arguments, **layout)]
