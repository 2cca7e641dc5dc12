"""An editable install finds every file, so only these tests notice one that a wheel would leave out."""

import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["setuptools"]
LAYERS = {package: ROOT / folder for package, folder in SETTINGS["package-dir"].items()}


def test_every_folder_of_modules_is_a_listed_package():
    found = {
        ".".join([package, *module.parent.relative_to(folder).parts])
        for package, folder in LAYERS.items()
        for module in folder.rglob("*.py")
    }
    assert found == set(SETTINGS["packages"])


def test_every_data_file_ships():
    packages = [module.parent for folder in LAYERS.values() for module in folder.rglob("__init__.py")]
    shipped = {path for folder in packages for glob in SETTINGS["package-data"]["*"] for path in folder.glob(glob)}
    files = {path for folder in LAYERS.values() for path in folder.rglob("[!.]*") if path.is_file()}
    assert {path for path in files if path.suffix not in (".py", ".pyc")} - shipped == set()
