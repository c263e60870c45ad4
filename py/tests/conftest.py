import pytest

from alerting import AlertingShop
from builders import Artifacts


@pytest.fixture
def shop(tmp_path):
    """Return the artifacts of an empty dbt project in a temporary folder."""
    return Artifacts(tmp_path)


@pytest.fixture
def alerting(shop, webhook):
    return AlertingShop(shop, webhook)
