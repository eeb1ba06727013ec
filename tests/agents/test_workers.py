"""What goes wrong with workers is said in one clear line."""

import os
import signal
import subprocess
import sys
from importlib import metadata
from types import SimpleNamespace

import pytest

from solitaire_agents.support.environments import package_version
from solitaire_agents.support.parallel import cluster as dask_workers
from solitaire_agents.support.parallel import run_tasks
from tests.support import wait_for

pytestmark = pytest.mark.slow


@pytest.fixture
def cluster():
    """Its workers are threads of this process, so a test can change what they find."""
    with pytest.importorskip("distributed").LocalCluster(
        n_workers=0,
        threads_per_worker=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as made:
        yield made


def test_a_cluster_says_what_it_lacks(cluster, monkeypatch):
    def run():
        return list(run_tasks(abs, [-1], scheduler=cluster.scheduler_address))

    def warn(message, **_):
        said.append(message)
        cluster.scale(1)

    said = []
    with monkeypatch.context() as patch:
        patch.setattr(dask_workers, "_QUIET_SECONDS", 0)
        patch.setattr(dask_workers, "warnings", SimpleNamespace(warn=warn))
        assert run() == [1]
    assert "has no workers" in said[0]
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "solitaire_agents", None)
        with pytest.raises(ImportError, match="a Dask worker lacks the module solitaire_agents"):
            run()
    release = package_version()
    monkeypatch.setattr(metadata, "version", lambda name: "0.0.1")
    with pytest.raises(ValueError, match=f"solitaire-rl 0.0.1, and this process has {release}"):
        run()


SCRIPT = """
import pathlib, signal, time
from solitaire_agents.support.parallel import run_tasks

if __name__ == "__main__":
    signal.signal(signal.SIGINT, lambda *_: time.sleep(0.5) or exit())  # time for a worker to speak
    list(run_tasks(abs, [1], jobs=2))
else:
    pathlib.Path("starting").touch()
    time.sleep(60)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it signals a process group")
def test_ctrl_c_while_a_worker_starts_prints_no_traceback(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    command, pipes = [sys.executable, "script.py"], {"stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=tmp_path, start_new_session=True, **pipes) as process:
        wait_for((tmp_path / "starting").exists)
        os.killpg(process.pid, signal.SIGINT)
        assert (process.communicate()[1], process.returncode) == ("", 0)
