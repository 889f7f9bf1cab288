import pytest

from fervor.review import brand_key


@pytest.mark.parametrize("name", ["Café Acme", "CAFÉ ACME ", "Cafe\u0301\u00a0 Ac\u200bme"])
def test_a_brand_has_one_key_however_spelt(name):
    assert brand_key(name) == "café acme"
