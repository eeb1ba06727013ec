import re
import runpy

import pytest

from tests.support import ROOT


@pytest.mark.slow
def test_the_ppo_example_learns(monkeypatch, capsys):
    pytest.importorskip("torch")
    command = "masked_ppo.py --env Pyramid-v0 --steps 30000 --games 64 --deals 300"
    monkeypatch.setattr("sys.argv", command.split())
    runpy.run_path(str(ROOT / "examples/masked_ppo.py"), run_name="__main__")
    wins = dict(re.findall(r"^(\w+) wins ([\d.]+)%", capsys.readouterr().out, re.MULTILINE))
    assert float(wins["ppo"]) > float(wins["random"]) + 4
