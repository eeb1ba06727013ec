"""Whatever happens to the cache of compiled kernels costs only a compilation."""

import os

import pytest

from solitaire_envs.compiled.fingerprints import fingerprint
from tests.support import run_python

TWICE = """
from solitaire_envs.compiled import kernel
@kernel
def twice(value):
    return 2 * value
print(twice(21), sum(twice.stats.cache_hits.values()))
"""


@pytest.fixture
def twice(tmp_path):
    """Runs a kernel in a new process. Gives its result, and whether it came from the cache."""
    (tmp_path / "twice.py").write_text(TWICE)

    def run(before="", **variables):
        code = f"{before}\nimport twice"
        variables["NUMBA_CACHE_DIR"] = tmp_path / "cache"
        return run_python("-B", "-c", code, cwd=tmp_path, **variables).strip()

    return run


def test_a_damaged_entry_is_compiled_again_and_replaced(twice, tmp_path):
    assert twice() == "42 0"
    (entry,) = tmp_path.rglob("*.nbi")
    os.truncate(entry, 0)
    assert twice() == "42 0"
    with entry.open("r+b") as file:  # within the machine code, where unpickling would not notice
        file.seek(entry.stat().st_size // 3)
        file.write(bytes(range(64)))
    assert [twice(), twice()] == ["42 0", "42 1"]


def test_a_full_disk_costs_only_the_cache(twice, tmp_path):
    pytest.importorskip("resource")
    assert twice("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99))") == "42 0"
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_two_kinds_of_processor_share_no_file(twice, tmp_path):
    assert twice(NUMBA_CPU_NAME="generic") == "42 0"
    (generic,) = tmp_path.rglob("*.nbi")
    before = generic.read_bytes()
    assert twice() == "42 0"
    assert len(list(tmp_path.rglob("*.nbi"))) == 2
    assert generic.read_bytes() == before


def test_constant_slices_have_a_digest():
    def digest(part):
        return fingerprint(lambda words, part=part: words[part], None)

    assert digest(slice(1, 2)) == digest(slice(1, 2)) != digest(slice(1, 3))
    assert digest(slice(1, 2, 3)) != digest((1, 2, 3))


def test_every_shipped_kernel_has_a_digest():
    code = """
import gc, importlib, pkgutil, numba, solitaire_agents, solitaire_envs
for package in solitaire_envs, solitaire_agents:
    for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
        source = open(importlib.util.find_spec(module.name).origin, encoding="utf-8").read()
        if "solitaire_envs.compiled" in source:
            importlib.import_module(module.name)
for name in solitaire_envs.env_ids():
    solitaire_envs.SolitaireEnv(name)
kernels = [k for k in gc.get_objects() if issubclass(type(k), numba.core.registry.CPUDispatcher)]
ours = [k for k in kernels if k.py_func.__module__.startswith("solitaire_")]
print(len(ours) > 300, [k.__name__ for k in ours if not hasattr(k, "fingerprint")])
"""
    assert run_python("-c", code).strip() == "True []"
