"""A real Prometheus, with the configuration in deploy/, scrapes a real worker."""

import json
import math
import re
import subprocess
import urllib.parse
import urllib.request
from pathlib import Path

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from prometheus_client import Histogram

from fervor_cli.process import free_port
from stream_app.metrics import REGISTRY, BulkHistogram
from tests.support import needs
from tests.support.stream import ANGRY, GLAD, MILD, wait_until

DEPLOY = Path(__file__).resolve().parents[2] / "deploy"


@settings(max_examples=50)
@given(st.lists(st.sampled_from([0, 0.25, 0.5, 0.75, 1, 1.5])))
def test_the_bulk_histogram_counts_as_the_librarys_own(values):
    ours, theirs = (
        BulkHistogram("h", "", [0.5, 1]),
        Histogram("h", "", buckets=[0.5, 1], registry=None),
    )
    REGISTRY.unregister(ours)
    ours.observe(np.array(values, float))
    for value in values:
        theirs.observe(value)
    assert next(ours.collect()).samples == theirs.collect()[0].samples


def test_a_reason_has_its_series_before_it_first_comes_up(stream):
    lines = stream.start_worker().get("/metrics")[1].splitlines()
    assert 'fervor_unscored_total{reason="other_language"} 0.0' in lines
    assert 'fervor_dead_letters_total{reason="broken_json"} 0.0' in lines


def has_data(address, query):
    url = f"http://{address}/api/v1/query?{urllib.parse.urlencode({'query': query})}"
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
            result = json.load(response)["data"]["result"]
    except OSError:
        return False
    return any(math.isfinite(float(series["value"][1])) for series in result)


def test_every_query_of_the_dashboard_and_metric_of_the_rules_has_data(stream, receiver, tmp_path):
    prometheus, worker = needs.program("prometheus"), stream.start_worker(webhook_url=receiver.url)
    config = (DEPLOY / "prometheus/prometheus.yml").read_text().replace("10s", "1s")
    config = re.sub(r"targets: .*", f"targets: ['127.0.0.1:{worker.settings.web_port}']", config)
    rules = (DEPLOY / "prometheus/rules.yml").read_text()
    (tmp_path / "prometheus.yml").write_text(config)
    (tmp_path / "rules.yml").write_text(rules)
    panels = json.loads((DEPLOY / "grafana/dashboards/fervor.json").read_text())["panels"]
    queries = {re.sub(r"\$__\w+", "1m", t["expr"]) for panel in panels for t in panel["targets"]}
    queries |= {*re.findall(r"fervor_\w+", rules), 'up{job="fervor"} == 1'}
    address = f"127.0.0.1:{free_port()}"

    def all_answered():
        stream.send({"text": text, "rating": n} for text, n in [(ANGRY, 1), (MILD, 3), (GLAD, 5)])
        queries.difference_update([query for query in queries if has_data(address, query)])
        return not queries

    # Without the paths, Debian's build would use the machine's own configuration and data.
    flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=data"]
    with subprocess.Popen(
        [prometheus, *flags, f"--web.listen-address={address}"], cwd=tmp_path
    ) as server:
        try:
            wait_until(all_answered)
        finally:
            print("Without data:", queries)
            server.kill()
