"""Judges: language models that score responses, each distinct text once."""

from proxygap.producers.judges.calls import Calls
from proxygap.producers.judges.replies import journal_path
from proxygap.producers.judges.rubric import Rubric
from proxygap.producers.judges.runs import judge_runs

__all__ = ["Calls", "Rubric", "journal_path", "judge_runs"]
