"""The Kustomize base, with the docs' overlay on it. No cluster runs it."""

import base64
import re
import shutil
import subprocess
from pathlib import Path

import kubernetes_validate
import pytest
import yaml

from stream_app import settings
from tests.support import needs

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="module")
def resources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("overlay")
    shutil.copytree(ROOT / "deploy/kubernetes", folder / "fervor/deploy/kubernetes")
    (overlay,) = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/deploy.md").read_text(), re.S)
    (folder / "kustomization.yaml").write_text(overlay)
    for name in "sasl-password", "web-token":
        (folder / name).write_text(f"the {name}\n")
    built = subprocess.check_output([needs.program("kustomize"), "build", folder])
    return {resource["kind"]: resource for resource in yaml.safe_load_all(built)}


def test_every_resource_fits_the_kubernetes_schemas(resources):
    kinds = {"ConfigMap", "Secret", "Service", "Deployment", "PodDisruptionBudget"}
    assert resources.keys() == kinds
    for resource in resources.values():
        kubernetes_validate.validate(resource, "1.33", strict=True)
    with pytest.raises(kubernetes_validate.ValidationError):
        kubernetes_validate.validate(resources["Service"] | {"sepc": {}}, "1.33", strict=True)


def test_the_worker_finds_its_settings_and_secrets(resources, tmp_path, monkeypatch):
    pod = resources["Deployment"]["spec"]["template"]["spec"]
    (worker,) = pod["containers"]
    assert (
        worker["envFrom"][0]["configMapRef"]["name"] == resources["ConfigMap"]["metadata"]["name"]
    )
    (mount,) = (m["mountPath"] for m in worker["volumeMounts"] if m["name"] == "secrets")
    for name, value in resources["Secret"]["data"].items():
        (tmp_path / name).write_bytes(base64.b64decode(value))
    for name, value in resources["ConfigMap"]["data"].items():
        assert name.removesuffix("_FILE") in map(settings.variable, settings.FIELDS)
        monkeypatch.setenv(name, value.replace(mount, str(tmp_path)))
    loaded = settings.load()
    assert (loaded.sasl_password, loaded.web_token) == ("the sasl-password", "the web-token")
    assert worker["ports"][0]["containerPort"] == loaded.web_port
