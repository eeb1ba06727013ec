from itertools import count
from pathlib import Path
from typing import Annotated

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
        str | None, typer.Option(metavar="ppo|dqn|reinforce", help="[default: ppo]")
    ] = None,
    policy: Annotated[
        str | None,
        typer.Option(metavar="structured|mlp", help="[default: structured, if it can be]"),
    ] = None,
    imitate: Annotated[
        str | None, typer.Option(metavar="AGENT", help="Warm start by copying this agent.")
    ] = None,
    deals: Annotated[Path | None, typer.Option(help="Train on this file's deals only.")] = None,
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
    scheduler: Annotated[str | None, typer.Option(help="A Dask scheduler for --seeds.")] = None,
    deal_format: flags.DealFormat = None,
) -> None:
    """Train a policy, save it in a run folder, and compare it with random play."""
    from solitaire_agents import bench
    from solitaire_agents.cli.bench import print_summary
    from solitaire_agents.cli.terminal import on_interrupt, progress_bar
    from solitaire_agents.learning.folder import read_plan
    from solitaire_agents.learning.run import train
    from solitaire_agents.learning.settings import check_names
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
    folder = out or _default_folder(short_id(full_id(env or default_id("train"))), resume)
    if deal_format and not deals:
        raise ValueError("--deal-format needs --deals")
    listed = (
        deals
        and flags.many_deals(
            str(deals.absolute()), flags.rules(env, "train", option)[2], deal_format
        )
        if deal_format
        else deals
    )
    advice = f"Carry on with: solitaire-rl train --resume --out {folder}"
    with on_interrupt(advice), progress_bar("Training") as show:

        def report(status: Status) -> None:
            wins = "" if status.win_rate is None else f", win rate {status.win_rate:.1%}"
            show(status.steps, status.total, status.phase + wins)

        train(
            folder,
            env,
            options=parse_pairs(option or ()),
            deals=listed,  # type: ignore[arg-type]
            config=config,
            resume=resume,
            device=device,
            on_progress=report,
            seeds=None if seeds is None else _seeds(seeds),
            jobs=jobs,
            scheduler=scheduler,
            **settings,
        )
    print(f"Saved the run in {folder}")
    if test_deals:
        plan = read_plan(folder)
        options = {name: value for name, value in plan.options.items() if name != "render_mode"}
        with progress_bar("Testing") as show:
            players: list[str | Path] = [
                folder.resolve() if folder.name == "random" else folder,
                "random",
            ]
            summary = bench(plan.env_id, players, test_deals, options=options, on_progress=show)
        print_summary(summary)
        if any(isinstance(deal, int) and deal < test_deals for deal in plan.deals or ()):
            print("This run trained on some of these deals, so the table flatters it.")


def _seeds(text: str) -> list[int]:
    try:
        return [int(word) for word in text.replace(",", " ").split()]
    except ValueError:
        raise ValueError(f"--seeds takes whole numbers, as in 0,1,2, not {text!r:.40}") from None


def _default_folder(name: str, resume: bool) -> Path:
    """The next free `runs/NAME-n`, or the last one taken."""
    free = next(number for number in count(1) if not Path(f"runs/{name}-{number}").exists())
    return Path(f"runs/{name}-{max(1, free - 1) if resume else free}")
