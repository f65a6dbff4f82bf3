import pytest

from forecaster.store.warehouse import open_warehouse


@pytest.fixture
def db(home):
    with open_warehouse(home) as db:
        yield db
