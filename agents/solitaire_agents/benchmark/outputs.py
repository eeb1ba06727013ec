"""The files that are made from a benchmark's records. They cover everyone in its folder."""

import json

from solitaire_agents.benchmark.records import lineup_of, variant_of
from solitaire_agents.benchmark.report import write_report
from solitaire_agents.benchmark.spreadsheets import write_spreadsheets
from solitaire_agents.benchmark.store import RecordStore
from solitaire_agents.benchmark.summary import Summary, summarise
from solitaire_agents.support.folders import warn_if_unwritable
from solitaire_agents.support.plotting import optional_picture
from solitaire_envs.support.files import write_text

SUMMARY = "summary.json"


def write_outputs(store: RecordStore, known: Summary | None = None) -> None:
    """The summary, the spreadsheets and the report, once there is a game to show.

    A `known` summary saves working out another, if it covers the whole folder.
    """
    folder, header = store.path.parent, store.header
    covered = known and ([each.agent for each in known.agents], known.deals)
    is_whole = covered == (list(lineup_of(header)), header["deals"])
    summary = known if known and is_whole else summarise(store)
    if not summary.agents:
        return
    with warn_if_unwritable(folder / SUMMARY):
        write_text(folder / SUMMARY, json.dumps(summary.as_json(), indent=2) + "\n")
    write_spreadsheets(folder, summary, store)
    with optional_picture(folder / "report.html"), warn_if_unwritable(folder / "report.html"):
        write_report(folder / "report.html", summary, store, variant_of(store.header).game)
