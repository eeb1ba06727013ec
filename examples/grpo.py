"""GRPO with TRL: a model chooses one move, and the solver grades it.

python examples/grpo.py HuggingFaceTB/SmolLM2-135M-Instruct runs/grpo --steps 200
"""

import argparse
import itertools
from collections.abc import Iterator
from typing import Any

import gymnasium as gym
import torch
from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer

from solitaire_agents import make_agent, solve_moves
from solitaire_envs import FIRST_TRAINING_DEAL, as_text

parser = argparse.ArgumentParser()
parser.add_argument("model")
parser.add_argument("out")
parser.add_argument("--env", default="Solitaire/Golf-v0")
parser.add_argument("--steps", type=int, default=200)
parser.add_argument("--group", type=int, default=8, help="replies to each position")
parser.add_argument("--reply-tokens", type=int, default=32)
args = parser.parse_args()

env, text_env = gym.make(args.env).unwrapped, as_text(gym.make(args.env))


def choices() -> Iterator[dict[str, Any]]:
    """Positions of the heuristic's games in which some moves can still win, and some cannot."""
    agent = make_agent("heuristic", env)
    for deal in itertools.count(FIRST_TRAINING_DEAL):  # never the benchmark's deals
        observation, over = env.reset(options={"deal": deal})[0], False
        agent.reset()
        while not over and 1 in (labels := solve_moves(env.game, [env.get_state()])[0]):
            if 0 in labels and -1 not in labels:
                text = text_env.reset(options={"state": env.get_state()})[0]
                yield {
                    "prompt": [{"role": "user", "content": text}],
                    "state": env.get_state().tolist(),
                    "good": [env.action_name(action) for action in (labels == 1).nonzero()[0]],
                }
            action = agent.act(observation, env.action_masks())
            if action is None:
                break
            observation, _, over, _, _ = env.step(action)


def keeps_winnable(completions: Any, state: Any, good: Any, **_: Any) -> list[float]:
    """1 for a move that can still win, 0 for one that cannot, and -1 for a refused reply."""
    rewards = []
    for completion, position, moves in zip(completions, state, good, strict=True):
        text_env.reset(options={"state": position})
        info = text_env.step(completion[0]["content"])[4]
        rewards.append(-1.0 if info["illegal_action"] else float(info["move"] in moves))
    return rewards


config = GRPOConfig(
    args.out,
    max_steps=args.steps,
    num_generations=args.group,
    per_device_train_batch_size=args.group,
    max_completion_length=args.reply_tokens,
    learning_rate=1e-5,
    logging_steps=1,
    bf16=torch.cuda.is_available(),
    report_to="none",
)
positions = Dataset.from_list(list(itertools.islice(choices(), args.steps)))
trainer = GRPOTrainer(args.model, keeps_winnable, args=config, train_dataset=positions)
trainer.train()
trainer.save_model(args.out)
