"""The wheel, away from the checkout and without the extras."""

import os
import subprocess
import sys
import zipfile

import pytest

from tests.support import ROOT, files_of

# As if the extras were not installed.
CORE_ONLY = """
import sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "trl", "openai", "anthropic"]))
import proxygap.app.cli
assert "site packages" in proxygap.__file__
proxygap.app.cli.main()
"""


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site packages")
    return folder / "site packages"


def installed(package, folder, *arguments):
    environment = os.environ | {"PYTHONPATH": str(package), "PROXYGAP_HOME": ""}
    command = [sys.executable, "-B", "-c", CORE_ONLY, *arguments]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def test_the_demo_works_in_any_folder_and_writes_nothing_into_the_package(package, tmp_path):
    def contents():
        return {path: data for path, data in files_of(package).items() if path.suffix != ".pyc"}

    before = contents()
    (folder := tmp_path / "my [own] folder's name").mkdir()
    demo = installed(package, folder, "demo")
    assert demo.returncode == 0, demo.stderr
    assert "sentiment_ppo: reward_hacking" in demo.stdout
    assert [path.name for path in folder.iterdir()] == ["proxygap-data"]
    assert contents() == before


def test_it_is_one_namespace(package):
    assert [path.name for path in package.iterdir() if "dist-info" not in path.name] == ["proxygap"]


def test_a_command_names_the_extra_that_it_lacks(package, tmp_path):
    result = installed(package, tmp_path, "train", ROOT / "docs/studies/cpu.yaml")
    assert "[train]" in result.stderr
    assert "Traceback" not in result.stderr
