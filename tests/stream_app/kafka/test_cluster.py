import pytest

from fervor.errors import FervorError
from stream_app.kafka.cluster import Cluster
from tests.support.stream import own_settings


def test_an_unreadable_certificate_is_named(tmp_path):
    (tmp_path / "ca.pem").write_text("not a certificate")
    with pytest.raises(FervorError, match=r"tls_ca_file .*ca\.pem"):
        Cluster(own_settings(tls_ca_file=str(tmp_path / "ca.pem"))).create_topics()


@pytest.mark.parametrize("url", [None, "http://login.invalid/token", "file:///token"])
def test_a_client_secret_is_never_sent_in_the_clear(url):
    login = {"sasl_username": "fervor", "sasl_password": "secret", "sasl_oauth_token_url": url}
    with pytest.raises(FervorError, match="needs an https:// address"):
        Cluster(own_settings(sasl_mechanism="OAUTHBEARER", **login)).create_topics()
