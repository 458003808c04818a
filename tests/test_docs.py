"""The manual keeps up with the product."""

import re

import pytest
import yaml

from proxygap.app.cli import cli
from tests.support import ROOT

PAGES = {path: path.read_text() for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}


@pytest.mark.parametrize("name", cli.commands)
def test_a_command_is_in_the_manual_and_has_an_example(name):
    command = cli.commands[name]
    assert f"proxygap {name}" in command.help
    assert f"`proxygap {name}" in PAGES[ROOT / "docs/commands.md"]


def test_every_mart_is_listed_and_has_a_grain():
    listed = {
        model["name"]: model
        for path in ROOT.glob("models/marts/*/_*.yml")
        for model in yaml.safe_load(path.read_text()).get("models", [])
    }
    assert listed.keys() == {path.stem for path in ROOT.glob("models/marts/*/*.sql")}
    for name, model in listed.items():
        assert f"`{name}`" in PAGES[ROOT / "docs/marts.md"]
        assert "one row" in model["description"].lower(), name
        has_key = any("key" in test for test in model.get("data_tests", []))
        # One has a single row, and the other's key is tested before its text is joined in.
        assert has_key or name in ("early_warning_status", "examples"), name


def test_links_lead_somewhere():
    for page, text in PAGES.items():
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            target = (page.parent / path).resolve() if path else page
            assert target.exists(), f"{page.name}: {path}"
            headings = re.findall(r"^#+ (.*)", PAGES.get(target, ""), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", line).lower().replace(" ", "-") for line in headings]
            assert anchor in ["", *anchors], f"{page.name}: {path}#{anchor}"
