"""An agent's recorded games as a Minari dataset."""

import os
import shutil
import warnings
from contextlib import closing, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

from solitaire_agents.benchmark.records import Record, games_file, only_agent
from solitaire_agents.benchmark.store import RecordStore
from solitaire_agents.players.catalog import make_agent
from solitaire_agents.players.episode import Episode
from solitaire_agents.support.environments import make_env, unwrap
from solitaire_envs import FIRST_TRAINING_DEAL, Deal
from solitaire_envs.support.extras import require_extra

_CHUNK = 100
_REFERENCE_DEALS = 100
_FIRST_VALIDATION_DEAL = FIRST_TRAINING_DEAL // 2
_BYTES_AN_EPISODE = 2**15  # more than HDF5 adds to an episode's arrays


def export(results: str | os.PathLike[str], agent: str | None, dataset_id: str) -> Any:
    """Make a dataset in Minari's folder, with an episode for each game that has a move.

    `infos["action_mask"]` has a row for each observation. A game that stops early is truncated.
    """
    require_extra("export")
    import minari
    from minari.dataset.minari_dataset import parse_dataset_id
    from minari.dataset.minari_storage import MinariStorage
    from minari.namespace import create_namespace, list_local_namespaces
    from minari.storage import get_dataset_path

    try:
        namespace = parse_dataset_id(dataset_id)[0]
    except Exception:  # which one depends on what is amiss
        raise ValueError(
            f"a dataset's id looks like solitaire/mine-v0, unlike {dataset_id!r:.60}"
        ) from None
    target = get_dataset_path(dataset_id)
    if target.exists():
        raise ValueError(f"the dataset {dataset_id} exists already, in {target}")
    with closing(RecordStore(games_file(results))) as store:
        header = store.header
        labels = runs_in(header, agent)
        env = make_env(header["env_id"], header["options"])
        played = (record for label in labels for record in store.games(label) if record.moves)
        chunks = iter(lambda: list(islice(played, _CHUNK)), [])
        first = next(chunks, None)
        if first is None:
            raise ValueError(f"{labels[0]} made no move in {results}")
        # Minari lists no hidden folder, and the next export clears any that a kill has left.
        draft, deals = get_dataset_path(f".draft-{dataset_id.replace('/', '.')}"), []
        shutil.rmtree(draft, ignore_errors=True)
        try:
            draft.mkdir()
            spaces = env.observation_space, env.action_space
            storage = MinariStorage.new(draft / "data", *spaces, env.spec, data_format="hdf5")
            # It has no `requirements`, since Minari would advise fetching those from PyPI.
            storage.update_metadata(
                {
                    "dataset_id": dataset_id,
                    "minari_version": minari.__version__,
                    "algorithm_name": agent or labels[0],
                    "description": f"{header['env_id']}, {header['deal_set']}, one attempt each. "
                    "To recover the environment, install solitaire-rl from its source.",
                    **_reference_scores(header["env_id"], header["options"]),
                }
            )
            for records in chain([first], chunks):
                episodes = [_episode(env, record) for record in records]
                _check_room(next(storage.data_path.glob("*.hdf5")), episodes)
                storage.update_episodes(episodes)
                deals += [record.deal for record in records]
            if namespace and namespace not in list_local_namespaces():
                create_namespace(namespace)
            draft.rename(target)
        except OSError as error:
            raise OSError(error.errno, f"cannot write {target}: {error.strerror}") from error
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    warn_of_benchmark_deals(deals)
    return minari.load_dataset(dataset_id)


def runs_in(header: dict[str, Any], agent: str | None) -> list[str]:
    """The labels of a group's runs, or else the one agent that is meant."""
    return list(header["groups"].get(agent, {}).values()) or [only_agent(header, agent)]


def warn_of_benchmark_deals(deals: list[Deal]) -> None:
    benchmark_games = sum(isinstance(deal, int) and deal < _FIRST_VALIDATION_DEAL for deal in deals)
    if benchmark_games:
        warnings.warn(
            f"{benchmark_games:,} of these games are on benchmark deals, so whatever learns from "
            f"them must not be scored on those deals: for training data, bench deals from "
            f"{FIRST_TRAINING_DEAL}",
            stacklevel=3,
        )


def _check_room(path: Path, episodes: list[Any]) -> None:
    """HDF5 crashes if a write fails, so grow the file first, by more than it will need."""
    size = path.stat().st_size
    with path.open("ab") as file:
        for episode in episodes:
            arrays = episode.observations, *episode.infos.values()
            file.write(bytes(2 * sum(array.nbytes for array in arrays) + _BYTES_AN_EPISODE))
        file.flush()
        os.fsync(file.fileno())
        file.truncate(size)


def _reference_scores(env_id: str, options: dict[str, Any]) -> dict[str, float]:
    """The returns that `minari.get_normalized_score` maps to 0 and 1."""
    if options.get("max_episode_steps") == -1:  # `random` might never finish a game
        options = {name: value for name, value in options.items() if name != "max_episode_steps"}
    env = make_env(env_id, options)

    def mean_return(name: str) -> float:
        player = make_agent(name, env, 0)
        games = (Episode(env, player, deal) for deal in range(_REFERENCE_DEALS))
        return sum(move.reward for game in games for move in game) / _REFERENCE_DEALS

    for expert in ("policy", "heuristic"):
        with suppress(ValueError):  # the game may lack it, or have no weights for these options
            high, low = mean_return(expert), mean_return("random")
            scores = {"ref_min_score": low, "ref_max_score": high}
            return scores | {"num_episodes_average_score": _REFERENCE_DEALS} if high > low else {}
    return {}


def _episode(env: gym.Env[Any, Any], record: Record) -> Any:
    from minari.data_collector import EpisodeBuffer

    observation, info = env.reset(options={"deal": record.deal})
    actions = [unwrap(env).action_id(move) for move in record.moves]
    seen, rewards, terminations, truncations, infos = zip(*map(env.step, actions), strict=True)
    return EpisodeBuffer(
        options={"deal": record.deal},
        observations=np.array([observation, *seen]),
        actions=np.array(actions),
        rewards=list(map(float, rewards)),
        terminations=list(terminations),
        truncations=[*truncations[:-1], not terminations[-1]],
        infos={
            key: np.array([each[key] for each in (info, *infos)])
            for key in ("action_mask", "is_success")
        },
    )
