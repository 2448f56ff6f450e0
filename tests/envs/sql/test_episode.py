import scrubgym
from scrubgym.sql import identifier

PAIR = "id,town\n1,{}\n2,Faro\n"


def test_only_the_first_observation_describes_the_table_and_a_mistake_costs_a_step():
    env = scrubgym.make("sql_easy")
    first = env.reset(seed=1)
    assert all(column.render() in first.text for column in first.observation.overview.profiles)
    assert env.step({"message": "SELECT 1 AS n"}).text == "n\n1\n3 steps left"
    step = env.step("SELECT nope")
    assert step.text == f"error: {step.error}\n2 steps left"
    assert env.step("undo").error == "there is nothing to undo"
    assert env.step("submit").stop == "finished"


def test_the_steps_are_graded_on_the_hidden_rows_and_one_that_fails_there_is_reported():
    env = scrubgym.make("sql_hard")
    column = identifier(env.reset(seed=1).observation.columns[0])
    episode = env.episode
    hidden_id = int(episode.truth.delivery.ids[0])
    env.step(f"DELETE FROM t WHERE _row = {episode.table.ids[0]}")
    env.step(f"UPDATE t SET {column} = error({column}) WHERE _row = {hidden_id}")
    env.step("DELETE FROM t")
    env.step("undo")
    last = env.step("submit")
    assert last.text.endswith("steps that failed on the hidden rows: 2")
    assert (last.metrics["skipped"], last.components["improvement"]) == (1, 0)
    assert episode.graded().final == episode.truth.delivery


def test_a_pair_scores_as_it_does_in_repair(tmp_path):
    (tmp_path / "dirty.csv").write_text(PAIR.format("Lisbno"))
    (tmp_path / "clean.csv").write_text(PAIR.format("Lisbon"))
    scores = []
    for task, action in [
        ("sql_medium", "UPDATE t SET town = 'Lisbon' WHERE id = '1'"),
        ("repair", "set 0 town Lisbon"),
    ]:
        env = scrubgym.make(task, pair=tmp_path)
        env.reset()
        env.step(action)
        scores.append({**env.step("submit").metrics, "outcome": None})
    assert scores[0] == scores[1]
    assert scores[0]["f1"] == 1
