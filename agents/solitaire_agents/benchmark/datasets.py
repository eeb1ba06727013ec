"""An agent's recorded games as a Minari dataset."""

import os
import shutil
import uuid
import warnings
from contextlib import closing
from itertools import islice
from typing import Any

import gymnasium as gym
import numpy as np

from solitaire_agents.benchmark.ledger import Ledger
from solitaire_agents.benchmark.records import Record, games_file, only_agent
from solitaire_agents.support.environments import make_env, unwrap
from solitaire_envs.support.extras import require_extra
from solitaire_envs.support.files import write_text

_CHUNK = 100


def export(results: str | os.PathLike[str], agent: str | None, dataset_id: str) -> Any:
    """Make a dataset in Minari's folder, with an episode for each game that has a move.

    `infos["action_mask"]` has a row for each observation. A game that stops early is truncated.
    """
    require_extra("export")
    import minari
    from minari.dataset.minari_dataset import parse_dataset_id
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
    with closing(Ledger(games_file(results))) as ledger:
        header = ledger.header
        labels = list(header["groups"].get(agent, {}).values()) or [only_agent(header, agent)]
        env = make_env(header["env_id"], header["options"])
        played = (record for label in labels for record in ledger.games(label) if record.moves)
        episodes = (_episode(env, record) for record in played)
        chunks = iter(lambda: list(islice(episodes, _CHUNK)), [])
        first = next(chunks, None)
        if first is None:
            raise ValueError(f"{labels[0]} made no move in {results}")
        # Built under another name, so that a kill leaves no part of a dataset under this one.
        draft = f"draft-{uuid.uuid4().hex}-v0"
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "`(author|code_permalink|eval_env)")
                dataset = minari.create_dataset_from_buffers(
                    draft,
                    first,
                    env=env,
                    algorithm_name=agent or labels[0],
                    description=f"{header['env_id']}, {header['deal_set']}, one attempt each",
                    requirements=["solitaire-rl"],
                )
            for chunk in chunks:
                dataset.update_dataset_from_buffer(chunk)
            metadata = dataset.storage.data_path / "metadata.json"  # Minari has no renaming
            write_text(metadata, metadata.read_text("utf-8").replace(draft, dataset_id))
            if namespace and namespace not in list_local_namespaces():
                create_namespace(namespace)
            get_dataset_path(draft).rename(target)
        finally:
            shutil.rmtree(get_dataset_path(draft), ignore_errors=True)
    return minari.load_dataset(dataset_id)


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
