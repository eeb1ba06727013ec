import re
import shutil
from importlib import import_module

import pytest

from solitaire_agents.benchmark.published import references
from solitaire_agents.support.options import parse_pairs
from solitaire_envs import env_ids, make_game
from tests.support import GAMES, ROOT, run_python

PAGES = [*ROOT.glob("*.md"), *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name
)
def test_the_examples_run(page, tmp_path):
    """A page's blocks run in turn, and one that starts with a file's name is saved as that file."""
    script = []
    for example in ROOT.glob("examples/*.py"):
        shutil.copy(example, tmp_path)
    for block in blocks(page):
        if "sb3_contrib" in block or ".learning" in block:
            pytest.importorskip("sb3_contrib")
        if name := re.match(r"# (\w+\.py)\n", block):
            (tmp_path / name[1]).write_text(block)
        else:
            script.append(block)
    (tmp_path / "page.py").write_text("\n".join([*script, "print('finished')"]))
    assert run_python("page.py", cwd=tmp_path).endswith("finished\n")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        if heading:
            found = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in found]


@pytest.mark.parametrize("name", [name.removesuffix("-v0") for name in GAMES])
def test_the_documented_observation_is_the_real_one(name):
    text, game = (ROOT / f"docs/{name.lower()}.md").read_text(), make_game(f"Solitaire/{name}-v0")
    assert f"{game.layout.size:,} values" in text
    assert f"Discrete({len(game.action_names)})" in text
    for field, view in game.views(game.layout.high).items():
        assert f"| `{field}` | {view.shape} |" in text


def test_every_setting_is_documented():
    from solitaire_agents.learning.algorithms import ALGORITHMS

    text = (ROOT / "docs/training.md").read_text() + (ROOT / "docs/search.md").read_text()
    names = {name for kind in ALGORITHMS.values() for name in kind.settings_class.__struct_fields__}
    assert [name for name in names if f"`{name}`" not in text] == []


@pytest.mark.parametrize("package", ["envs", "agents", "agents.benchmark", "agents.learning"])
def test_the_api_page_lists_every_public_name(package):
    text = (ROOT / "docs/api.md").read_text()
    assert [n for n in import_module(f"solitaire_{package}").__all__ if f"`{n}`" not in text] == []


def test_the_leaderboard_quotes_the_kits_published_figures_and_no_others():
    section = (ROOT / "docs/leaderboard.md").read_text().partition("## Published figures")[2]
    rows = re.findall(r"^\| `(\S+)` \|(.*?)\| (.*?) \| ([\d.]+).*?\| (\w+)", section, re.MULTILINE)
    quoted = set()
    for name, options, label, percent, source in rows:
        game = make_game(f"Solitaire/{name}", **parse_pairs(re.findall("`(.*?)`", options)))
        (known,) = (known for known in references(game) if known.label == label)
        assert f"{100 * known.win_rate:.{len(percent.partition('.')[2])}f}" == percent
        assert source in known.source
        quoted.add(known)
    held = {known for name in env_ids() for known in references(make_game(name))}
    assert {known for known in held - quoted if "exact" not in known.source} == set()


def test_a_position_from_the_manual_reads():
    text = re.search(r"```text\n(.*?)```", (ROOT / "docs/positions.md").read_text(), re.DOTALL)[1]
    game = make_game("Solitaire/Klondike-v0")
    assert game.board(game.observe(game.position_state(text))[0]).columns[3][-2:] == ["9D", "8S"]
