import io
import json
import re

import pytest
from PIL import Image

from solitaire_agents import solve
from solitaire_agents.cli import main
from solitaire_envs import deal_text, read_deals, write_deals
from tests.support import GAMES, IDS, make


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Runs a command in a scratch folder, and gives its output."""
    monkeypatch.chdir(tmp_path)

    def run(command, *more, typed="", status=0):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        with pytest.raises(SystemExit) as stop:
            main([*command.split(), *more])
        output = capsys.readouterr()
        assert (stop.value.code or 0) == status, output.err
        return output.err if status else output.out

    return run


def test_list(run):
    output = run("list")
    assert all(name in output for name in IDS)


def test_bench_then_watch_a_stored_game(run):
    table = run(
        "bench --env Solitaire/Klondike-v0 --option passes=3 "
        "--agent heuristic --agent random --deals 3 --out b"
    )
    assert "heuristic − random" in table and "lonelybot" not in table
    live = run("watch --option passes=3 --agent random --deal 2")
    assert run("watch --record b --agent random --deal 2") == live


@pytest.mark.parametrize("format", ["text", "csv", "solvitaire", "klondike-solver"])
def test_commands_read_every_deal_format(run, format):
    write_deals("deals.dat", [0, 1], format)
    lines = [json.loads(line) for line in run("solve deals.dat --draw 1 --json").splitlines()]
    assert lines == [
        {"deal": deal_text(n), "verdict": solve(n, 1).verdict, "moves": list(solve(n, 1).moves)}
        for n in (0, 1)
    ]
    assert "2 listed deals" in run("bench --agent random --deals deals.dat")
    assert (
        run("watch --deal deals.dat --pick 2").split("Deal")[0]
        == run("watch --deal 1").split("Deal")[0]
    )
    assert run("play --deal deals.dat").split("Deal")[0] == run("play --deal 0").split("Deal")[0]


@pytest.mark.slow
def test_solve_keeps_its_order_with_jobs(run):
    assert run("solve 12 --budget 5000 --jobs 2") == run(
        "solve 12 --budget 5000 --save-winnable w.txt"
    )
    assert read_deals("w.txt") == [
        n for n in range(12) if solve(n, budget=5000).verdict == "winnable"
    ]


def test_a_repeated_flag_gets_a_warning(capsys):
    with pytest.raises(SystemExit):
        main(["solve", "1", "--env", "Klondike-v0", "--env", "Golf-v0"])
    assert "--env is given more than once" in capsys.readouterr().err


def test_solve_takes_a_deal_as_its_argument(run):
    assert "1 winnable" in run("solve", deal_text(0))
    assert "ms11982: unwinnable" in run("solve ms11982 --env FreeCell-v0")


@pytest.mark.parametrize("name", GAMES)
def test_every_game_can_be_watched_played_and_analysed(run, tmp_path, name):
    env = make(name).unwrapped
    observation, info = env.reset(options={"deal": 0})
    move = env.action_name(info["action_mask"].argmax())
    assert "Last move" in run(f"play --env {name} --deal 0", typed=f"{move}\nhint\nq")
    assert "Deal 0" in run(f"watch --env {name} --deal 0 --option max_episode_steps=5")
    (tmp_path / "mine.txt").write_text(str(env.game.board(observation)), "utf-16")
    assert move in run(f"analyse mine.txt --env {name} --samples 20")


def test_watch_to_a_gif_and_a_window(run):
    assert "won after 48 moves" in run(
        "watch --env Crossword-v0 --agent optimal --deal 0 --gif a.gif"
    )
    with Image.open("a.gif") as animation:
        assert animation.n_frames == 49
    pytest.importorskip("pygame")
    assert "won" in run("watch --env Crossword-v0 --agent optimal --window --fps 1000")


def test_a_whole_game_with_mistakes_undo_and_hints(run):
    moves = solve(0).moves
    typed = ["help", "u", "7h 9s", "ks f", "xyzzy", "hint nobody", "h", "d", "undo", "m"]
    output = run(
        "play --deal 0",
        typed="\n".join([*typed, *(m.lower().replace(">", " ") for m in moves), "d"]),
    )
    for expected in [
        "no move to undo",
        "7H can only ever move as 7H>F or 7H>8C or 7H>8S",
        "KS>F is not legal",
        "'xyzzy' is neither a move nor a command",
        "unknown Klondike agent",
        "heuristic suggests",
        f"You won after {len(moves)} moves",
        "The game is over",
    ]:
        assert expected in output


def test_a_real_table_is_followed_in_the_terminal(run, tmp_path):
    columns = "1: 9C 3D\n" + "".join(f"{n}:\n" for n in range(2, 8))
    (tmp_path / "table.txt").write_text(f"{columns}waste: ??x46 KH\nstock: ?? ?? ??")
    typed = ["hint", "y", "kh", "2c", "y", "solve", "hint", "y", "d", "8h", "position", "9c"]
    output = run("play --env Golf-v0 --position table.txt", typed="\n".join(typed))
    for expected in [
        "Which card is in the waste?",
        "it cannot be KH",
        "There is no hint to follow",
        "That depends on the unknown cards",
        "3♦ to the waste",
        "8H\nstock: ??\n",
        "You won after 4 moves",
    ]:
        assert expected in output
    (tmp_path / "won.txt").write_text(columns.replace("9C 3D", "") + "waste: ??x40 KH")
    assert "is won" in run("analyse won.txt --env Golf-v0")


def test_hints_in_the_terminal_play_the_game_that_watch_plays(run):
    game = "--env Golf-v0 --agent random --deal 5 --seed 2"
    watched, followed = run(f"watch {game}"), run(f"play {game}", typed="hint\ny\n" * 52)
    moves = [re.findall(r"Last move (\S+)", output) for output in (watched, followed)]
    assert moves[0] == moves[1] and len(moves[0]) > 16


def test_playing_crossword(run):
    output = run("play --env Crossword-v0 --deal 0", typed="s a1\nc4\na1\nq\nd4")
    assert "a1 touches none" in output
    assert "Say which: S>c4 or R>c4" in output
    assert "Last move R>a1" in output


def test_train_ends_with_a_table_and_never_reuses_a_folder(run):
    pytest.importorskip("sb3_contrib")
    command = (
        "train --steps 64 --test-deals 5 --set games=4 --set batch_size=64 --set validation_deals=2"
    )
    assert "95% interval" in run(command)
    assert "KlondikeForwardDrawOne-v0-2" in run(command)


def test_a_retrained_scorer_plays(run):
    run("train-scorer s.npz --draw 1 --games 2000")
    assert "Wins" in run(
        "bench --env KlondikeDrawOne-v0 --agent search:scorer=s.npz,rollouts=0 --deals 2"
    )


@pytest.mark.heavy
def test_speed_says_when_a_peer_is_missing(run, monkeypatch):
    monkeypatch.setattr("solitaire_agents.speed.timing.find_spec", lambda name: None)
    output = run("speed --only engine --seconds 0")
    assert "not installed" in output and "pip install open-spiel" in output
    assert "gym.make_vec Crossword-v0" in output


def test_a_missing_extra_says_what_to_install(run, monkeypatch):
    monkeypatch.setattr("solitaire_envs.support.extras.find_spec", lambda name: None)
    for command, extra in [
        ("train", "train"),
        ("watch --window", "window"),
        ("bench --agent random --scheduler 127.0.0.1:1", "cluster"),
    ]:
        assert f"pip install '.[{extra}]'" in run(command, status=1)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("bench --agent random --env Klondik-v0", "did you mean 'Klondike-v0'"),
        ("bench --agent random --option passes", "name=value"),
        ("bench --agent random --option draw=1 --option draw=3", "given twice"),
        ("bench --agent random --deals 0", "number of deals"),
        ("bench --agent random --agent random", "named twice"),
        ("bench --agent random --jobs 0", "jobs"),
        ("bench --agent random --option self=1", "unknown Klondike option"),
        ("solve 1 --draw 1 --option draw=3", "given twice"),
        ("analyse", "either a position's file or --record"),
        ("compare nowhere", "holds no benchmark"),
        ("train --algo reinforce --set gamma=nan", "gamma"),
        ("solve missing.txt", "cannot be read"),
        ("solve 1 --draw 2", "draw must be"),
        ("watch --record .", "holds no benchmark"),
        ("watch --gif nowhere/a.gif", "no folder"),
        ("play --deal AS", "1 cards instead of 52"),
        ("speed --only engin", "did you mean 'engine'"),
    ],
)
def test_mistakes_get_one_line(run, command, cause):
    error = run(command, status=1)
    assert cause in error and error.count("\n") == 1
