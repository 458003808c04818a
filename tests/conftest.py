import pytest
from hypothesis import HealthCheck, settings

from tests.support import using_workspace

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def workspace(tmp_path):
    """Each test starts in an empty workspace. `using_workspace` enters one that tests share."""
    with using_workspace(tmp_path / "work space") as workspace:
        yield workspace
