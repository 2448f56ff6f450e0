"""Moving up through tasks as an agent masters them."""

from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any

from scrubgym.errors import ScrubgymError

_FORMAT = 1


class Curriculum:
    """Starts at the first task, and moves up once `threshold` of the last `window` episodes pass.

    >>> curriculum = Curriculum(["easy", "hard"], window=2)
    >>> [curriculum.record(success) for success in (True, True)], curriculum.task
    ([False, True], 'hard')
    """

    def __init__(self, tasks: Sequence[str], threshold: float = 0.7, window: int = 20) -> None:
        if not tasks:
            raise ScrubgymError("a curriculum needs at least one task")
        if not 0 <= threshold <= 1:
            raise ScrubgymError("a curriculum's threshold is a success rate from 0 to 1")
        if window < 1:
            raise ScrubgymError("a curriculum's window is at least one episode")
        self.tasks, self.threshold, self.window = tuple(tasks), threshold, window
        self.level = 0
        self._recent: deque[bool] = deque(maxlen=window)

    @property
    def task(self) -> str:
        """The task to play next."""
        return self.tasks[self.level]

    @property
    def success_rate(self) -> float:
        """Over the recent episodes of this level."""
        return sum(self._recent) / len(self._recent) if self._recent else 0.0

    def record(self, success: bool, task: str | None = None) -> bool:
        """Counts an episode, and says whether it moved the curriculum up.

        With `task`, an episode of another level is ignored: a batch may straddle a promotion.
        """
        if task is not None and task != self.task:
            return False
        self._recent.append(bool(success))
        mastered = len(self._recent) == self.window and self.success_rate >= self.threshold
        if not mastered or self.level == len(self.tasks) - 1:
            return False
        self.level += 1
        self._recent.clear()
        return True

    def state(self) -> dict[str, Any]:
        """The progress so far, as JSON values."""
        return {"format": _FORMAT, "task": self.task, "recent": list(self._recent)}

    def restore(self, state: Mapping[str, Any]) -> None:
        """Takes up the progress that `state` saved."""
        if state.get("format") != _FORMAT:
            raise ScrubgymError("the saved curriculum is of another format")
        if state["task"] not in self.tasks:
            raise ScrubgymError(f"the saved level {state['task']!r} is not in this curriculum")
        self.level = self.tasks.index(state["task"])
        self._recent = deque(state["recent"], maxlen=self.window)
