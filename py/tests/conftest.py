import pytest

from builders import Artifacts


@pytest.fixture
def shop(tmp_path):
    return Artifacts(tmp_path)
