import pytest

from maniegs.mae.data.generated import generate


@pytest.fixture(scope="session")
def generated(tmp_path_factory):
    """A few objects of each kind. Tests must not change them."""
    root = tmp_path_factory.mktemp("generated")
    for kind in ("degree3", "parts"):
        generate(kind, root / kind, 8, 0)
    return root
