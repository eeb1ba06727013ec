import pytest

from tests.support import run_python


@pytest.mark.heavy
def test_the_jax_layer_and_its_example():
    pytest.importorskip("mctx")
    assert "5 passed" in run_python("-m", "pytest", "-q", "tests/envs/jax_checks.py")
