import pytest

import scrubgym
from scrubgym.seeds import Draw
from scrubgym.table.rules import FieldRule, Schema
from scrubgym.truth.classic.builder import InstanceBuilder

RULES = {
    "id": FieldRule(type="integer"),
    "name": FieldRule(default="unknown"),
    "age": FieldRule(type="integer", min=0, max=120, default="30"),
    "tier": FieldRule(format="lower"),
    "site": FieldRule(format="url"),
}


@pytest.fixture
def small():
    """Five people and a copy of the first, with one fault of each kind and three invalid ages."""

    def begin(reward="classic", as_text=()):
        rows = [
            (number, name, 20 + number % 5, "gold", f"https://example.com/{name}")
            for number, name in enumerate(("Ada", "Bo", "Cy", "Di", "Ed", "Ada"), 1)
        ]
        builder = InstanceBuilder(None, Schema(columns=RULES, keys=(("site",),)), rows)
        builder.inject("missing", 1, "name", None, clean="unknown")
        builder.inject("missing", 2, "name", "", clean="unknown")
        for row, age in ((1, -5), (2, 150), (3, -1)):
            builder.inject("invalid", row, "age", age, clean="30")
        builder.inject("case", 3, "tier", " GOLD")
        builder.inject("url", 4, "site", "example.com/Ed")
        builder.mark_surplus(5)
        env = scrubgym.make("basic_tabular_cleaning", reward=reward)
        instance = builder.instance(Draw(env.preset.id, 1, "train", 0), "Clean.", 20, as_text)
        return env, env.begin(env.preset.episode(*instance)).observation

    return begin
