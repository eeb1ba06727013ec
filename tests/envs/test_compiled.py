"""Compilation and its cache, each in a process of its own."""

import shutil

import numpy as np
import pytest

from solitaire_envs.compiled import bits, kernel, word_runs
from solitaire_envs.game.forward import history
from tests.support import ROOT, run_python

PYTEST = ["-m", "pytest", "-q", "-p", "no:cacheprovider"]
HEAD = "from solitaire_envs.compiled import inlined, kernel\n"


def test_editing_a_callee_or_a_constant_never_leaves_stale_code(tmp_path):
    (tmp_path / "outer.py").write_text(
        f"{HEAD}import numbers_\nfrom inner import inner\n"
        "@kernel\ndef outer():\n    return inner() + numbers_.EXTRA\n"
        "print(outer(), sum(outer.stats.cache_hits.values()))"
    )
    for body, extra, expected in [
        (1, 10, "11 0"),
        (1, 10, "11 1"),
        (2, 10, "12 0"),
        (2, 20, "22 0"),
    ]:
        (tmp_path / "inner.py").write_text(f"{HEAD}@inlined\ndef inner():\n    return {body}\n")
        (tmp_path / "numbers_.py").write_text(f"EXTRA = {extra}\n")
        assert run_python("-B", "-c", "import outer", cwd=tmp_path).strip() == expected


def test_a_kernel_must_follow_its_callees():
    def early():
        return later()  # noqa: F821

    with pytest.raises(NameError, match="must be defined first"):
        kernel(early)


def test_an_install_with_nowhere_to_cache_still_plays(tmp_path):
    # A file in the place of each folder stops even root from writing there.
    package = tmp_path / "solitaire_envs"
    shutil.copytree(
        ROOT / "envs/solitaire_envs", package, ignore=shutil.ignore_patterns("__pycache__")
    )
    for blocked in [
        tmp_path / "home",
        *(p.with_name("__pycache__") for p in package.rglob("__init__.py")),
    ]:
        blocked.touch()
    code = (
        "import gymnasium as gym, solitaire_envs; env = gym.make('Solitaire/Crossword-v0');"
        "env.reset(); print(env.step(49)[4]['illegal_action'], solitaire_envs.__file__)"
    )
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], tmp_path / "home" / "x")
    assert run_python("-c", code, cwd=tmp_path, **nowhere).startswith(f"False {package}")
    assert not list(tmp_path.rglob("*.nbi"))


def test_imports_are_lazy():
    code = (
        "import sys, solitaire_agents.cli, solitaire_envs, solitaire_agents;"
        "print(sorted({'numba', 'torch', 'PIL'} & set(sys.modules)))"
    )
    assert run_python("-c", code).strip() == "[]"


def test_editing_an_enum_or_a_large_array_never_leaves_stale_code(tmp_path):
    (tmp_path / "outer.py").write_text(
        f"{HEAD}from values import Kind, PAIR\n"
        "@kernel\ndef outer():\n    return Kind.A.value + PAIR[0][3000]\nprint(outer())"
    )
    for member, middle in [(1, 10), (2, 10), (2, 20)]:
        (tmp_path / "values.py").write_text(
            f"import enum, numpy\nKind = enum.IntEnum('Kind', {{'A': {member}}})\n"
            f"PAIR = numpy.zeros(6000, int), 0\nPAIR[0][3000] = {middle}"
        )
        assert int(run_python("-B", "-c", "import outer", cwd=tmp_path)) == member + middle


@pytest.mark.heavy
def test_the_rules_hold_with_compilation_off():
    tests = ["tests/envs/test_against_reference.py", "-k", "random_games"]
    assert "passed" in run_python(*PYTEST, *tests, NUMBA_DISABLE_JIT=1)


@pytest.mark.heavy
def test_the_kernels_hold_under_bounds_checks():
    tests = ["tests/envs/test_against_reference.py", "tests/agents/test_every_agent.py"]
    chosen = ["-k", "random_games or garbage"]
    # Every kernel compiles afresh here, which takes far longer than running it unoptimised.
    assert "passed" in run_python(*PYTEST, *tests, *chosen, NUMBA_BOUNDSCHECK=1, NUMBA_OPT=0)


@kernel
def _all_bit_operations(value, out):
    bits.spread(value, 52, out, 1)
    return bits.count(value), bits.lowest(value), bits.highest(value)


@pytest.mark.parametrize("value", [0, 1, 2**51, 0x5A5A5_12345_F0F, 2**62 - 1])
def test_compiled_bit_operations_match_the_plain_ones(value):
    compiled, plain = np.full(54, 7, np.uint8), np.full(54, 7, np.uint8)
    assert _all_bit_operations(value, compiled) == _all_bit_operations.py_func(value, plain)
    assert (compiled == plain).all()


def _all_run_operations(words, value):
    return (
        word_runs.equal_to(words, 1, 24, value),
        word_runs.overlapping(words, 2, 8, value),
        word_runs.lowest_bits(words, 1, 16, value * 997),
        word_runs.highest_bits(words, 1, 8, value * 5),
        word_runs.set_of(words, 1, 24, value * 654_321),
        word_runs.remove(words, 1, 24, value),
    )


def test_compiled_operations_on_runs_match_the_plain_ones():
    compiled, rng = kernel(_all_run_operations), np.random.default_rng(0)
    for value in range(24):
        words = rng.integers(0, 30, 27)
        copy = words.copy()
        assert compiled(words, value) == _all_run_operations(copy, value)
        assert words.tolist() == copy.tolist()


def test_a_callee_can_print_and_raise_from_the_cache_too(tmp_path):
    (tmp_path / "talking.py").write_text(
        f"{HEAD}@inlined\ndef inner(value):\n    print('value', value)\n"
        "    if value > 1:\n        raise ValueError('too large')\n"
        "@kernel\ndef outer():\n    inner(1)\n    inner(2)\n"
        "try:\n    outer()\nexcept ValueError as error:\n    print(error)\n"
    )
    for _ in range(2):
        printed = run_python("-B", "-c", "import talking", cwd=tmp_path)
        assert printed.splitlines() == ["value 1", "value 2", "too large"]


@pytest.mark.parametrize("patience", [1, 7, 8, 9, 100])
def test_the_history_finds_a_repeat_at_any_depth_and_nowhere_else(patience):
    for quiet in range(patience + 1):
        state = np.arange(1, 11 + patience)  # all different, so that no other word may count
        state[history.PATIENCE], state[history.QUIET] = patience, quiet
        for change in state[4:].tolist():
            repeats = change in state[len(state) - quiet :]
            assert history.allows(state, change) == (quiet < patience and not repeats)
        assert history.allows(state, history.PROGRESS)
