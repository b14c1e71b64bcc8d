import os

import pytest

from proofs.toolchain import find_lake, get_lake


@pytest.fixture(scope="session")
def lake():
    """Lean's build tool. Under CI a missing Lean is installed, so these tests are never skipped there."""
    if os.environ.get("CI"):
        return get_lake()
    return find_lake() or pytest.skip("Lean is not installed; `make proofs` installs it")
