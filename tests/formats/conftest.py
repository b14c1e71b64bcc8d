import pytest

import exactdp


@pytest.fixture
def read(tmp_path):
    """Write a file under a name, and load it."""

    def read(name, content, *arguments, **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return exactdp.load(path, *arguments, **options)

    return read
