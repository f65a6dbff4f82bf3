"""What the docs tell a user to type must work. `console` blocks install things, and are not run."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from pydantic import BaseModel

from forecaster import config
from forecaster.cli import app
from forecaster.home import Home
from forecaster.rain.days import DAY, ist_date, ist_now
from forecaster.store.queries import named_queries
from tests.office import Office
from tests.servers import district_table, serve_imd, serve_mail

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
ALL_TEXT = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)


def blocks(language, text=ALL_TEXT):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    """A working desk on the real clock, whose feeds and mail relay are on loopback."""
    today = ist_date(ist_now())
    with serve_imd() as imd, serve_mail() as relay:
        imd.replies["table"] = district_table([("RAJASTHAN", "Kota", today - DAY, 4, 1, "LE")])
        office = Office(Home(tmp_path_factory.mktemp("home")))
        office.configure(relay.settings(), sources=imd.settings())
        office.store_weather(today - 300 * DAY, today - DAY, now=ist_now())
        office.run(ist_now(), mail=False)
        yield office


@pytest.mark.parametrize("script", blocks("sh"), ids=lambda script: script.split("\n")[0][:40])
def test_commands_run(office, script):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "FORECASTER_HOME": str(office.home.root)}
    result = subprocess.run(
        ["sh", "-ec", script], cwd=office.home.root, env=environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr


def test_queries_and_programs_run(office):
    assert all(office.rows(query) for query in blocks("sql"))
    for program in blocks("python"):
        assert subprocess.check_output([sys.executable, "-c", program], cwd=office.home.root)


@pytest.mark.parametrize("settings", blocks("toml"), ids=lambda _: "")
def test_settings_load(tmp_path, settings):
    (tmp_path / "forecaster.toml").write_text(settings)
    assert config.load_config(tmp_path / "forecaster.toml") != config.Config()


def test_every_command_and_option_that_is_named_exists():
    commands = typer.main.get_command(app).commands
    lines = re.findall(
        r"(?:^|`|\$ )forecaster (?:--home \S+ )?([a-z]+)([^`#\n]*)", ALL_TEXT, re.MULTILINE
    )
    assert {name for name, _ in lines} == set(commands)
    for name, rest in lines:
        group = [commands[name], *getattr(commands[name], "commands", {}).values()]
        known = {option for each in group for parameter in each.params for option in parameter.opts}
        assert set(re.findall(r"--[a-z-]+", rest)) <= known | {"--help"}, (name, rest)


def test_every_setting_view_and_named_query_is_described(office):
    sections = [
        each
        for each in vars(config).values()
        if isinstance(each, type) and issubclass(each, BaseModel)
    ]
    names = [
        *(name for section in sections for name in section.model_fields),
        *(view for (view,) in office.rows("SHOW TABLES")),
        *named_queries(),
    ]
    assert [name for name in names if not re.search(rf"[`.]{name}[`.]", ALL_TEXT)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
