import re
from importlib.resources import files

import pytest

from forecaster.config import Config, load_config
from forecaster.errors import ForecasterError

MAIL = '[mail]\nhost = "h"\nsender = "a@example.org"\n'


@pytest.fixture
def load(tmp_path):
    def load_text(text, encoding="utf-8"):
        (tmp_path / "forecaster.toml").write_bytes(text.encode(encoding))
        return load_config(tmp_path / "forecaster.toml")

    return load_text


def test_the_starting_file_shows_the_real_defaults(load):
    text = (files("forecaster.templates") / "forecaster.toml").read_text()
    assert load(text) == Config()
    full = load(re.sub(r"^# (?=\[|\w+ = )", "", text, flags=re.MULTILINE))
    assert (full.sources, full.schedule, full.model) == (
        Config().sources,
        Config().schedule,
        Config().model,
    )
    assert full.mail.recipients[0]["districts"] == ["Kota", "Bundi"]


def test_a_file_saved_by_notepad_reads_the_same(load):
    assert load(MAIL.replace("\n", "\r\n"), "utf-8-sig") == load(MAIL)


def test_natural_shorthand_is_understood(load):
    config = load('[schedule]\nat = "9:30"\n' + MAIL + "token_command = \"get 'a b'\"")
    assert (config.schedule, config.mail.token_command) == (Config().schedule, ("get", "a b"))


def test_tls_is_the_default_and_paths_do_not_depend_on_the_working_directory(load, tmp_path):
    mail = load(MAIL + 'ca_file = "ca.pem"').mail
    assert (mail.security, mail.ca_file) == ("starttls", tmp_path / "ca.pem")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[schedule]\ntime = 1", "schedule.time: there is no such setting"),
        ('[schedule]\nat = "14:00"', r"deadline \(12:30\) must not be before at"),
        ('[schedule]\nat = "04:00Z"', "schedule.at: write the time in IST"),
        ("[schedule]\nat = 9", "schedule.at: write the time in IST"),
        ('[sources.imd_grid]\nurl = "file:///etc"', "sources.imd_grid.url"),
        ("[mail\n", "line 1"),
        (MAIL + 'reply_to = "b@example.org, c@example.org"', "not one plain address"),
        (MAIL + r'operator = "b@example.org\nBcc: c@example.org"', "not one plain address"),
    ],
)
def test_a_mistake_names_the_file_and_setting(load, text, message):
    with pytest.raises(ForecasterError, match=rf"forecaster\.toml.*{message}"):
        load(text)


def test_a_password_in_the_file_is_refused_and_not_repeated(load):
    with pytest.raises(ForecasterError, match="FORECASTER_SMTP_PASSWORD") as refusal:
        load(MAIL + 'password = "hunter2"')
    assert "hunter2" not in str(refusal.value)
