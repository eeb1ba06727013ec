from itertools import count
from pathlib import Path
from typing import Annotated, Any

import typer

from solitaire_agents.cli import flags


def command(
    env: flags.Env = None,
    steps: Annotated[int | None, typer.Option(help="Steps to learn for. [default: preset]")] = None,
    seed: Annotated[int | None, typer.Option(help="[default: 0]")] = None,
    out: Annotated[Path | None, typer.Option(help="The run folder. [default: under runs/]")] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Carry on with the run in --out.")
    ] = False,
    algo: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="ppo, dqn, reinforce, expert or distil. [default: ppo]"),
    ] = None,
    policy: Annotated[
        str | None,
        typer.Option(
            metavar="structured|cards|mlp|FILE.py:CLASS", help="[default: structured, if it can be]"
        ),
    ] = None,
    imitate: Annotated[
        str | None,
        typer.Option(metavar="AGENT", help="First copy this agent; with --steps 0, only that."),
    ] = None,
    deals: Annotated[
        str | None, typer.Option(metavar="FILE|N", help="Train on a file's deals, or the first N.")
    ] = None,
    option: flags.Options = None,
    config: Annotated[Path | None, typer.Option(help="A TOML file of settings.")] = None,
    setting: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Change one setting.")
    ] = None,
    device: Annotated[str, typer.Option(help="As in SB3: auto, cpu, cuda, ...")] = "auto",
    test_deals: Annotated[
        int, typer.Option(min=0, help="Benchmark deals for the closing table; 0 for none.")
    ] = 1000,
    init: Annotated[
        str | None, typer.Option(metavar="NAME|RUN", help="Start from these weights.")
    ] = None,
    seeds: Annotated[
        str | None, typer.Option(metavar="0,1,2", help="Train a group, with a run for each.")
    ] = None,
    jobs: flags.Jobs = 1,
    scheduler: Annotated[str | None, typer.Option(help="A Dask scheduler's address.")] = None,
    deal_format: flags.DealFormat = None,
    suite: Annotated[
        bool, typer.Option("--suite", help="Train a run for each of the suite's eight tasks.")
    ] = False,
) -> None:
    """Train a policy, save it in a run folder, and compare it with random play."""
    from solitaire_agents.cli.terminal import on_interrupt, progress_bar
    from solitaire_agents.learning.presets import check_names
    from solitaire_agents.learning.run import train
    from solitaire_agents.learning.trainer import Status
    from solitaire_agents.support.environments import full_id, short_id
    from solitaire_agents.support.options import parse_pairs
    from solitaire_envs.registry import default_id

    named = {"steps": steps, "seed": seed, "algo": algo, "policy": policy, "imitate": imitate}
    settings = parse_pairs(setting or ())
    check_names(settings)
    for name, value in (named | {"init": init}).items():
        if value is not None and settings.setdefault(name, value) != value:
            raise ValueError(f"--{name} {value} contradicts --set {name}={settings[name]}")
    name = "suite" if suite else short_id(full_id(env or default_id("train")))
    folder = out or _default_folder(name, resume)
    if deal_format and not deals:
        raise ValueError("--deal-format needs --deals")
    listed: Any = deals
    if deals and deal_format:
        game = flags.rules(env, "train", option)[2]
        listed = flags.many_deals(str(Path(deals).absolute()), game, deal_format)
    elif deals and deals.removeprefix("-").isdecimal() and not Path(deals).is_file():
        listed = int(deals)
    advice = f"Carry on with: solitaire-rl train --resume --out {folder}"
    for name in ("policy", "imitate"):  # code has to be named again
        if ":" in str(settings.get(name)):
            advice += f" --{name} {settings[name]}"
    advice += f" --scheduler {scheduler}" if scheduler else f" --jobs {jobs}" * (jobs > 1)
    with on_interrupt(advice), progress_bar("Training") as show:

        def report(status: Status) -> None:
            wins = "" if status.win_rate is None else f", win rate {status.win_rate:.1%}"
            show(status.steps, status.total, status.phase + wins)

        train(
            folder,
            env,
            options=parse_pairs(option or ()),
            deals=listed,
            config=config,
            resume=resume,
            device=device,
            on_progress=report,
            seeds=None if seeds is None else _seeds(seeds),
            suite=suite,
            jobs=jobs,
            scheduler=scheduler,
            **settings,
        )
    print(f"Saved the run in {folder}")
    if test_deals:
        _test(folder, test_deals)


def _test(folder: Path, deals: int) -> None:
    """Print a table of the run, or of each task's run, against random play."""
    from solitaire_agents import bench
    from solitaire_agents.cli.bench import print_summary
    from solitaire_agents.cli.terminal import progress_bar
    from solitaire_agents.learning.folder import read_plan
    from solitaire_agents.support import suites

    tasks = [suites.task_folder(folder, task) for task in suites.TASKS]
    for run in tasks if suites.is_suite(folder) else [folder]:
        plan = read_plan(run)
        options = {name: value for name, value in plan.options.items() if name != "render_mode"}
        players: list[str | Path] = [run.resolve() if run.name == "random" else run, "random"]
        with progress_bar("Testing") as show:
            summary = bench(plan.env_id, players, deals, options=options, on_progress=show)
        print_summary(summary)
        if not plan.settings.as_dict().get("learn_policy", True):
            print(f"The policy is unchanged. Play its values as search:value_network={run}")


def _seeds(text: str) -> list[int]:
    try:
        return [int(word) for word in text.replace(",", " ").split()]
    except ValueError:
        raise ValueError(f"--seeds takes whole numbers, as in 0,1,2, not {text!r:.40}") from None


def _default_folder(name: str, resume: bool) -> Path:
    """The next free `runs/NAME-n`, or the last one taken."""
    free = next(number for number in count(1) if not Path(f"runs/{name}-{number}").exists())
    return Path(f"runs/{name}-{max(1, free - 1) if resume else free}")
