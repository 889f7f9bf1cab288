"""What can be checked of deploy/ with no Docker engine."""

import json
import re
import subprocess
from pathlib import Path

from tests.support import needs

DEPLOY = Path(__file__).resolve().parents[2] / "deploy"


def test_compose_pins_its_images_and_publishes_on_loopback_only():
    command = [needs.program("docker-compose"), "config", "--format", "json"]
    services = json.loads(subprocess.check_output(command, cwd=DEPLOY))["services"]
    assert services.keys() > {"kafka", "worker-1", "worker-2", "prometheus"}
    for service in services.values():
        assert "build" in service or re.search(r":v?\d+(\.\d+)+$", service["image"])
        assert all(port["host_ip"] == "127.0.0.1" for port in service.get("ports", []))
        binds = [volume for volume in service.get("volumes", []) if volume["type"] == "bind"]
        assert all(Path(volume["source"]).exists() for volume in binds)


def test_prometheus_takes_its_configuration_and_the_rules_pass_their_tests():
    for arguments in (["check", "config", "prometheus.yml"], ["test", "rules", "rules.test.yml"]):
        subprocess.run(
            [needs.program("promtool"), *arguments], cwd=DEPLOY / "prometheus", check=True
        )
