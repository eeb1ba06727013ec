"""Agents as users write them, good and bad."""

import asyncio
import os
import random
import re
import time

import numpy as np


def first_legal(observation, mask):
    return np.flatnonzero(mask)[0]


class Seeded:
    def __init__(self, env, seed):
        self.env, self.rng = env, random.Random(seed)

    def reset(self):
        pass

    def act(self, observation, mask):
        return self.rng.choice(np.flatnonzero(mask))


class Slow(Seeded):
    def reset(self):
        until = time.thread_time() + 0.02
        while time.thread_time() < until:
            pass


def raises_on_aces(observation, mask):
    if observation[:4].sum() < 4:
        raise RuntimeError("=<script>alert(1)</script> [/bold]")
    return first_legal(observation, mask)


def stubborn(observation, mask):
    return np.flatnonzero(~mask)[0]


def dies(observation, mask):
    os._exit(3)


def not_an_agent(env):
    return 5


class Exits(Seeded):
    def __init__(self, env, seed):
        raise SystemExit(0)


def hangs(observation, mask):
    # A match that backtracks for ever, in C, with the GIL held.
    return re.match(r"(a+)+$", "a" * 99 + "b")


def boxed(observation, mask):
    return np.flatnonzero(mask)[:1]


def wanders(observation, mask):
    os.chdir("..")
    raise asyncio.CancelledError
