"""What `quality`, `validation` and `records` share: a stated schema, JSON actions and a grader."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Annotated, Any, ClassVar, cast, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, model_validator

from scrubgym.actions import find_command, find_object
from scrubgym.detect import Finding
from scrubgym.detect.violations import Validator
from scrubgym.envs.episode import ActionT, Episode, Preset
from scrubgym.errors import Mistake
from scrubgym.ops import Op
from scrubgym.seeds import Draw
from scrubgym.table import Table
from scrubgym.table.rules import Schema
from scrubgym.table.scalars import Scalar
from scrubgym.truth.grading.schema import SchemaScore, score_schema
from scrubgym.truth.instance import Task, Truth

MAX_VALUE_CHARS = 200
PREVIEW_ROWS = 5
_INSTANCES_KEPT = 64
_SELECTOR = re.compile(
    r"(?<![a-z])(col|column|field|attribute|feature|variable|row|record|index|indices|cell|target|"
    r"subset|key|select|selector|condition|where|filter|only|except|exclude)(name|id)?s?(?![a-z])"
)
_ARGUMENTS = ("params", "parameters", "args", "arguments", "options")


def _short(value: Scalar) -> Scalar:
    if len(str(value)) > MAX_VALUE_CHARS:
        raise ValueError(f"it is longer than {MAX_VALUE_CHARS} characters")
    return value


Value = Annotated[Scalar, AfterValidator(_short)]


class JsonAction(BaseModel):
    """Unknown keys are ignored, since clients send their own, such as `metadata`.

    One that selects rows or columns is refused: without it the action would change more than its
    sender meant.
    """

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)
    idle_types: ClassVar[tuple[str, ...]] = ()
    """The action types that change nothing, so that no key can narrow them."""

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_selectors(cls, sent: Any) -> Any:
        if not isinstance(sent, dict) or sent.get("action_type") in cls.idle_types:
            return sent
        keys = [key for key in sent if key not in cls.model_fields and _is_given(sent[key])]
        for name in _ARGUMENTS:
            if isinstance(inner := sent.get(name), dict):
                keys += [f"{name}.{key}" for key in inner if _is_given(inner[key])]
        for key in keys:
            unnamed = key in _ARGUMENTS and not isinstance(sent[key], dict)
            if unnamed or _SELECTOR.search(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", key).lower()):
                known = ", ".join(cls.model_fields)
                raise ValueError(f"there is no key {key[:40]!r}; the keys are {known}")
        return sent


def _is_given(value: Any) -> bool:
    return value not in (None, "", [], {})


class ClassicEpisode(Episode[ActionT]):
    def __init__(self, task: Task, truth: Truth) -> None:
        super().__init__(task, truth)
        self.schema = cast(Schema, task.rules)
        self.validator = Validator(self.schema)
        self.result = ""
        """What the last action did, or why it was refused."""
        self._checked, self._findings = task.table, self.validator.findings(task.table)

    def parse(self, reply: str) -> ActionT:
        found = find_object(reply, "action_type") or {"action_type": self._bare_type(reply)}
        return cast(ActionT, self.action_model.model_validate(found))

    def _bare_type(self, reply: str) -> str:
        """An action type that the reply gives alone, such as `done`."""
        types = get_args(self.action_model.model_fields["action_type"].annotation)
        try:
            return find_command(reply, {name: name for name in types})
        except Mistake:
            if reply.strip().isidentifier():
                return reply.strip()  # The model's validation then lists the types.
            raise Mistake('no action found; send a JSON object with "action_type"') from None

    @property
    def findings(self) -> list[Finding]:
        """Where the table, as it stands, violates the schema."""
        if self._checked is not self.table:
            self._checked, self._findings = self.table, self.validator.findings(self.table)
        return self._findings

    def after(self, ops: Iterable[Op]) -> tuple[Table, str]:
        """The table that these ops would leave, and what they did in words."""
        table, summaries = self.table, []
        for op in ops:
            if patch := op.run(table).patch:
                table = table.apply(patch)
                summaries.append(patch.summary())
        return table, ", ".join(summaries) or "nothing changed"

    def score(self) -> SchemaScore:
        return score_schema(self.validator, self.task.table, self.truth, self.table)


def preset(
    task: str,
    episode: type[Episode[Any]],
    description: str,
    budget: int,
    build: Callable[[Draw], tuple[Task, Truth]],
) -> Preset:
    """Keeps the latest instances, since training plays a group of rollouts on each seed."""
    return Preset(task, episode, description, budget, lru_cache(_INSTANCES_KEPT)(build))


def required(value: Any, name: str, action_type: str) -> Any:
    if value is None:
        raise Mistake(f"{action_type} needs {name}")
    return value


def refuse_unused(action: BaseModel, action_type: str, *selectors: str) -> None:
    """Raises `Mistake` if the action has one of these keys, which its type would pass over."""
    for name in selectors:
        if _is_given(getattr(action, name)):
            raise Mistake(f"{action_type} cannot be narrowed by {name}; leave it out")


_to_json = json.JSONEncoder(ensure_ascii=False).encode


def row_text(record: Mapping[str, Scalar]) -> str:
    """The values as JSON, so that `"12"`, `12`, `""` and `null` can be told apart."""
    return _to_json(list(record.values()))[1:-1]
