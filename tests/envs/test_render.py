import gymnasium as gym
import numpy as np
import pytest

from solitaire_envs import card_name
from solitaire_envs.klondike import Position
from tests.support import GAMES, make, make_vec, random_game

every_game = pytest.mark.parametrize("name", GAMES)


def test_text_shows_the_face_up_cards_alone():
    env = make("Klondike-v0", render_mode="ansi")
    env.reset(options={"deal": 0})
    shown = {card_name(run[0]) for run in Position.of(env.unwrapped.get_state()).face_up}
    assert {card_name(card) for card in range(52) if card_name(card) in env.render()} == shown
    env.step(156)
    assert f"[{card_name(Position.of(env.unwrapped.get_state()).waste[-1])}]" in env.render()


def test_crossword_text_gives_each_lines_sum():
    env = make("Crossword-v0", render_mode="ansi")
    env.reset(options={"deal": " ".join(card_name((card + 24) % 52) for card in range(52))})
    assert (env.render().count("7 odd"), env.render().count("0 even")) == (2, 12)


@every_game
def test_pictures_keep_their_size_and_hide_unseen_cards(name):
    env = make(name, render_mode="rgb_array").unwrapped
    frames = [env.render() for _ in random_game(env, 0, 6)]
    assert len({(frame.shape, frame.dtype) for frame in frames}) == 1
    assert len({frame.tobytes() for frame in frames}) == len(frames)
    observation = env.game.observe(env.get_state())[0]
    env.set_state(env.sample_state(observation, 0))
    plain = env.render()
    env.set_state(env.sample_state(observation, 1))
    assert (env.render() == plain).all()


@pytest.mark.parametrize("thoughtful", [False, True])
def test_the_longest_column_fits(thoughtful):
    env = make("KlondikeForward-v0", render_mode="rgb_array", thoughtful=thoughtful).unwrapped
    run = [4 * rank + rank % 2 for rank in range(12, -1, -1)]
    rest = [card for card in range(52) if card not in run]
    down = [[rest.pop() for _ in range(column)] for column in range(7)]
    up = [[rest.pop()] for _ in range(6)] + [run]
    env.set_state(env.game.state_of(Position(down, up, [], [], rest)))
    frame = env.render()
    paper = np.flatnonzero((frame[:, 650] > 230).all(axis=1))
    assert 650 < paper.max() < len(frame) - 55


@every_game
def test_vector_frames_are_the_single_games(name):
    vector, single = make_vec(name, 2, render_mode="rgb_array"), make(name, render_mode="rgb_array")
    vector.reset(options={"deal": [1, 2]})
    single.reset(options={"deal": 2})
    actions = vector.action_masks().argmax(axis=1)
    vector.step(actions), single.step(actions[1])
    assert (vector.render()[1] == single.render()).all()


def test_the_window_shows_the_picture():
    pygame = pytest.importorskip("pygame")
    env, hidden = (
        make("Klondike-v0", render_mode="human"),
        make("Klondike-v0", render_mode="rgb_array"),
    )
    env.reset(seed=0), hidden.reset(seed=0)
    shown = pygame.surfarray.array3d(pygame.display.get_surface()).swapaxes(0, 1)
    assert (shown == hidden.render()).all()
    pygame.event.post(pygame.event.Event(pygame.QUIT))
    env.step(156), env.step(156)
    assert not pygame.display.get_init()
    env.close()


def test_record_video(tmp_path):
    pytest.importorskip("moviepy")
    env = make("Crossword-v0", render_mode="rgb_array")
    env = gym.wrappers.RecordVideo(env, str(tmp_path / "videos"), disable_logger=True)
    list(random_game(env, 0, 3))
    env.close()
    assert next((tmp_path / "videos").glob("*.mp4")).stat().st_size > 5000


@pytest.mark.parametrize("mode", ["ansi_list", "rgb_array_list"])
def test_a_batch_collects_frames_as_single_games_do(mode):
    batches = [
        make_vec("Golf-v0", 2, render_mode=mode, max_episode_steps=3, vectorization_mode=kind)
        for kind in ("vector_entry_point", "sync")
    ]
    for envs in batches:
        envs.reset(seed=0)
    for steps, frames in ((2, 3), (1, 1), (2, 2), (4, 2)):
        for envs in batches * steps:
            envs.step(np.array([52, 52]))
        ours, theirs = (envs.render() for envs in batches)
        assert [len(game) for game in ours] == [frames] * 2
        assert np.array_equal(ours, theirs)
