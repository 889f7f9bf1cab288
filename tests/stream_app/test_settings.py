import os
import re
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from fervor.errors import FervorError
from fervor_cli.options import setting_options
from stream_app.settings import FIELDS, Settings, load


@pytest.fixture(autouse=True)
def no_variables(monkeypatch):
    for name in [name for name in os.environ if name.startswith("FERVOR_")]:
        monkeypatch.delenv(name)


def from_command_line(*arguments):
    command = click.command()(setting_options(*FIELDS)(lambda settings: settings))
    result = CliRunner().invoke(command, arguments, standalone_mode=False, catch_exceptions=False)
    return result.return_value


def test_a_flag_wins_over_a_variable_and_that_over_the_file(tmp_path, monkeypatch):
    config = tmp_path / "fervor.toml"
    config.write_text('web_port = 1\ngroup = "file"\npartitions = 1\ntls = true', "utf-8-sig")
    monkeypatch.setenv("FERVOR_WEB_PORT", "2")
    monkeypatch.setenv("FERVOR_GROUP", "variable")
    monkeypatch.setenv("FERVOR_PARTITIONS", "")
    settings = from_command_line("--config", str(config), "--web-port", "3")
    assert settings == Settings(web_port=3, group="variable", partitions=1, tls=True)


def test_settings_reach_another_process_whole(monkeypatch):
    settings = Settings(
        tls=True, session_timeout=6.5, very_negative_threshold=0, routes=({"brands": ["A"]},)
    )
    for name, value in settings.environment().items():
        monkeypatch.setenv(name, value)
    assert load() == settings


def test_a_secret_comes_from_a_file_and_is_never_shown(tmp_path, monkeypatch):
    (tmp_path / "secret").write_text("hunter2\n")
    monkeypatch.setenv("FERVOR_SASL_PASSWORD_FILE", str(tmp_path / "secret"))
    settings = load(sasl_username="me", slack_webhook_url="https://example.com/hunter2")
    assert settings.sasl_password == "hunter2"
    assert "hunter2" not in repr(settings)
    with pytest.raises(click.NoSuchOption):
        from_command_line("--sasl-password", "hunter2")


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("webport = 1", "Did you mean web_port"),
        ("web_port = 99999", "web_port cannot be 99999.*65535"),
        ("very_negative_threshold = 80", "very_negative_threshold cannot be 80"),
        ("web_token = 1234", "web_token cannot be as given"),
        ('broker = "kafka"', "not host:port"),
        ('broker = "kafka://me:1234@kafka"', "^The broker 'kafka' is not"),
        ('sasl_username = "me"', "FERVOR_SASL_PASSWORD"),
        ('unscored_topic = "reviews"', "read its own output"),
        ("web_port = ", "as TOML"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, toml, message):
    (tmp_path / "fervor.toml").write_text(toml)
    with pytest.raises(FervorError, match=message):
        load(str(tmp_path / "fervor.toml"))


def test_the_manual_lists_every_setting():
    manual = (Path(__file__).resolve().parents[2] / "docs" / "settings.md").read_text()
    assert FIELDS.keys() <= set(re.findall(r"`(\w+)`", manual))
