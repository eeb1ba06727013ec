"""A real model behind a real server, and the examples for Inspect and TRL."""

import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from solitaire_agents import bench, export_chats
from solitaire_agents.benchmark.records import read_records
from tests.support import ROOT, run_python, wait_for

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
pytestmark = pytest.mark.timeout(1800)


@pytest.fixture(autouse=True, scope="module")
def no_telemetry():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
        yield


@pytest.fixture(scope="module")
def url():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    program = Path(sys.executable).with_name("transformers")
    command = [program, "serve", MODEL, "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen([*command, "--device", "cpu", "--dtype", "float32"]) as server:
        try:
            wait_for(listens, 600)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def test_chat_plays_a_benchmark(url, tmp_path):
    agent = f"smol=chat:model={MODEL},url={url},max_tokens=12,tries=2,temperature=0"
    summary = bench("Solitaire/Golf-v0", [agent, "random"], 2, tmp_path, concurrency=2)
    result = summary.agents[0]
    assert (result.games, summary.unplayed) == (2, {}) and "error" not in result.results
    entries = [entry for game in read_records(tmp_path)[1] for entry in game.transcript]
    assert all(entry["text"] and 0 < entry["reply_tokens"] <= 12 for entry in entries)
    assert result.usage["prompt_tokens"] > 300 * len(entries) > 0


def test_the_inspect_task(url, tmp_path, monkeypatch):
    from inspect_ai import eval as evaluate

    monkeypatch.chdir(ROOT)
    monkeypatch.setenv("LOCAL_API_KEY", "none")
    (log,) = evaluate(
        "examples/inspect_task.py",
        model=f"openai-api/local/{MODEL}",
        model_base_url=url,
        task_args={"game": "Golf-v0", "deals": 1, "tries": 2},
        max_tokens=12,
        log_dir=str(tmp_path),
        display="none",
    )
    assert log.status == "success"
    assert log.samples[0].messages[0].text.startswith("You are playing Golf")
    assert log.samples[0].scores["outcome"].value["won"] == 0


def test_the_grpo_example(tmp_path):
    small = ["--steps", "1", "--group", "2", "--reply-tokens", "8"]
    assert "keeps_winnable" in run_python("examples/grpo.py", MODEL, tmp_path, *small)
    assert (tmp_path / "model.safetensors").exists()


def test_trl_fine_tunes_on_exported_chats(tmp_path):
    from datasets import Dataset
    from trl import SFTConfig, SFTTrainer

    bench("Solitaire/Golf-v0", ["heuristic"], [2**31], tmp_path / "games")
    export_chats(tmp_path / "games", None, tmp_path / "chats.jsonl", turns=1)
    chats = Dataset.from_json(str(tmp_path / "chats.jsonl"), cache_dir=str(tmp_path / "cache"))
    assert chats[0] == json.loads((tmp_path / "chats.jsonl").read_text().splitlines()[0])
    small = {"max_steps": 1, "per_device_train_batch_size": 1, "bf16": False}
    config = SFTConfig(tmp_path / "model", report_to="none", save_strategy="no", **small)
    assert SFTTrainer(MODEL, config, train_dataset=chats).train().training_loss > 0
