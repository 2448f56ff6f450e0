"""The scripted agents."""

from collections.abc import Iterator
from random import Random

from scrubgym.agents.base import Policy
from scrubgym.envs.sql.heuristic import heuristic
from scrubgym.sql import identifier
from scrubgym.workbench.sql import SqlObservation

_NULL_TOKENS = "'', 'n/a', '#n/a', 'na', '<na>', 'null', '(null)', 'nan', 'nil', '\\n', '-999'"
_REPAIRS_OF_FORM = (
    "regexp_replace(trim(x), ' +', ' ', 'g')",
    f"CASE WHEN lower(x) NOT IN ({_NULL_TOKENS}) THEN x END",
    "replace(replace(replace(replace(x, 'Ã©', 'é'), 'Ã¼', 'ü'), 'Ã±', 'ñ'), 'â€™', '’')",
    "replace(replace(replace(x, '&amp;', '&'), '&#39;', ''''), '%20', ' ')",
    r"""regexp_replace(x, '^["''](.*?)["'']?$', '\1')""",
    r"regexp_replace(x, '^[$€£#]?(-?[0-9][0-9.,]*) ?(%|°|;|[A-Za-z]{1,5})?$', '\1')",
    r"if(regexp_full_match(x, '-?[0-9]{1,3}(,[0-9]{3})+(\.[0-9]+)?'), replace(x, ',', ''), x)",
    r"regexp_replace(x, '^(-?[0-9]+),([0-9]+)$', '\1.\2')",
    "coalesce(strftime(try_strptime(x, ['%m/%d/%Y', '%d.%m.%Y', '%d-%b-%Y']), '%Y-%m-%d'), x)",
)


def at_random(observation: SqlObservation, rng: Random) -> str:
    """Any well-formed statement."""
    column, other = (identifier(rng.choice(observation.columns)) for _ in range(2))
    function = rng.choice(("trim", "upper", "lower"))
    return rng.choice(
        (
            f"SELECT * FROM t LIMIT {rng.randint(1, 20)}",
            f"SELECT {column}, count(*) FROM t GROUP BY 1 ORDER BY 2 DESC, 1",
            f"UPDATE t SET {column} = {function}({column})",
            f"UPDATE t SET {column} = replace({column}, '{rng.choice(',.-$ ')}', '')",
            f"UPDATE t SET {column} = {other} WHERE {column} IS NULL",
            f"DELETE FROM t WHERE _row = {rng.randrange(max(observation.row_count, 1))}",
            "undo",
            "submit",
        )
    )


def playbook(observation: SqlObservation, _: Random) -> str:
    """Reads nothing but the names: every generic repair of form on every column, then no copies."""
    if observation.steps:
        return "submit"
    return ";\n".join(_generic_repairs([identifier(name) for name in observation.columns]))


def _generic_repairs(columns: list[str]) -> Iterator[str]:
    for number, repair in enumerate(_REPAIRS_OF_FORM):
        yield f"CREATE TEMP MACRO repair_{number}(x) AS {repair}"
        yield "UPDATE t SET " + ", ".join(f"{name} = repair_{number}({name})" for name in columns)
    yield f"DELETE FROM t WHERE _row NOT IN (SELECT min(_row) FROM t GROUP BY {', '.join(columns)})"


POLICIES: dict[str, Policy] = {"random": at_random, "playbook": playbook, "heuristic": heuristic}
