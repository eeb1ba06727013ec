import json
from typing import Annotated

import typer

_DEFAULT = (
    "engine",
    "limit",
    "threads",
    "scaling",
    "observations",
    "planning",
    "training",
    "bench",
    "sampling",
    "solver",
    "start-up",
)


def command(
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="SECTION", help=f"{', '.join(_DEFAULT)}; or memory, which is slow."),
    ] = None,
    seconds: Annotated[float, typer.Option(min=0, max=600, help="Time for each row.")] = 1.0,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a line.")] = False,
) -> None:
    """Measure speed, beside OpenSpiel, stock MaskablePPO and other solvers, where installed."""
    from solitaire_agents.cli.terminal import print_table
    from solitaire_agents.speed import others, planning, stepping
    from solitaire_envs.support.checks import unknown_name

    sections = {
        "memory": stepping.memory,  # first, before anything else takes any
        "engine": stepping.engine,
        "limit": stepping.limit,
        "threads": stepping.threads,
        "scaling": stepping.scaling,
        "observations": stepping.observations,
        "planning": planning.planning,
        "training": others.training,
        "bench": others.benchmarking,
        "sampling": others.sampling,
        "solver": others.solver,
        "start-up": others.start_up,
    }
    for name in set(only or ()) - sections.keys():
        raise ValueError(unknown_name("section", name, sections))
    for name in (name for name in sections if name in (only or _DEFAULT)):
        cells = []
        for row in sections[name](seconds):
            if as_json:
                print(json.dumps(row._asdict()), flush=True)
            elif row.value is None:
                cells.append([row.name, "not installed", row.unit, ""])
            else:
                value = f"{row.value:,.0f}" if row.value >= 100 else f"{row.value:.2f}"
                ratio = "" if row.ratio is None else f"{row.ratio:.2f} × {row.against}"
                cells.append([row.name, value, row.unit, ratio])
        if cells:
            print_table(name.capitalize(), ["Path", "Measured", "Unit", "Ratio"], cells)
