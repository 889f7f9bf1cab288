import pytest

from fervor import storage
from tests.support.models import with_keyword_themes


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    """The folder of one whose themes and urgent kinds a test can foresee."""
    folder = tmp_path_factory.mktemp("models") / "keywords"
    keywords = {"safety": "fire", "delivery": "parcel"}
    storage.save(with_keyword_themes(storage.load()[0].first, keywords), folder)
    return str(folder)
