import os
import uuid

import pytest
import sqlalchemy as sa
import torch
from hypothesis import HealthCheck, settings

from concorde import Chatbot, get_normalizer

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
torch.set_num_threads(1)


def pytest_runtest_setup(item):
    if item.get_closest_marker("cuda") and not torch.cuda.is_available():
        pytest.skip("no CUDA device")


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    """Keep the developer's own bot and data out of every test and subprocess."""
    for name in ("TELEGRAM_BOT_TOKEN", "TELEGRAM_WEBHOOK_SECRET", "CONCORDE_ALLOW", "CONCORDE_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("CONCORDE_DB", f"sqlite:///{tmp_path / 'default.db'}")
    monkeypatch.setenv("CONCORDE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("OMP_NUM_THREADS", "1")


@pytest.fixture(scope="session")
def normalizer():
    return get_normalizer("ru")


@pytest.fixture(scope="session")
def chatbot():
    return Chatbot.load(device="cpu")


@pytest.fixture(scope="session")
def inflector(chatbot):
    return chatbot.inflector


@pytest.fixture
def sqlite_url(tmp_path):
    return f"sqlite:///{tmp_path / 'concorde.db'}"


@pytest.fixture
def postgresql_url():
    """An empty database on the server that CONCORDE_TEST_POSTGRESQL names."""
    if not (server := os.environ.get("CONCORDE_TEST_POSTGRESQL")):
        pytest.skip("CONCORDE_TEST_POSTGRESQL is not set")
    name, engine = f"test_{uuid.uuid4().hex}", sa.create_engine(server, isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
        yield sa.make_url(server).set(database=name).render_as_string(hide_password=False)
        connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    engine.dispose()


@pytest.fixture(params=["sqlite", "postgresql"])
def any_database_url(request):
    return request.getfixturevalue(f"{request.param}_url")
