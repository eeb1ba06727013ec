"""Comparing agents on the same deals. docs/benchmarking.md describes the method and the files."""

from solitaire_agents.benchmark.records import Record, read_records
from solitaire_agents.benchmark.statistics import Estimate
from solitaire_agents.benchmark.suites.scoring import SuiteAgent, SuitePair, SuiteResult
from solitaire_agents.benchmark.summary import AgentResult, PairResult, Summary

__all__ = [
    "AgentResult",
    "Estimate",
    "PairResult",
    "Record",
    "SuiteAgent",
    "SuitePair",
    "SuiteResult",
    "Summary",
    "read_records",
]
