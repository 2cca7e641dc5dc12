"""The entry point that every run of pytest loads. It only declares options, and imports the rest once one is set."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("lemmacheck")
    group.addoption("--lemmacheck", action="store_true", help="Collect the claims of .claims files as tests.")
    group.addoption(
        "--lemmacheck-timeout",
        type=float,
        default=10.0,
        metavar="SECONDS",
        help="Wall time for one claim or step (default: 10).",
    )
    group.addoption("--lemmacheck-root", metavar="DIR", help="Also let includes and networks come from DIR.")


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("lemmacheck"):
        from lemmacheck.api.pytest_collector import Collection

        config.pluginmanager.register(Collection(config))
