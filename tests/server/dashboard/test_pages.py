"""The dashboard in a real browser."""

import json
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import scrubgym
from scrubgym.runs.rollout import Game, rollout
from scrubgym.runs.roster import load_agent
from scrubgym.server.settings import MAX_UPLOAD_BYTES
from tests.server.dashboard.screen import MARKUP
from tests.servers import threaded

TASKS = [
    "repair_easy",
    "task_1_easy",
    "null_hunter",
    "easy_missing_values",
    "basic_tabular_cleaning",
]
TOWNS = ["Lisbon", "Coimbra"] * 20 + ["Lisbno", "Coimbar"]
MESSY = "id,town\n" + "".join(f"{n},{town}\n" for n, town in enumerate(TOWNS))


@pytest.mark.parametrize("task", TASKS)
def test_auto_play_is_the_heuristics_episode_and_the_truth_shows_only_after_it(visit, url, task):
    env = scrubgym.make(task)
    (trace,) = rollout([Game(env, "heuristic", 1)], load_agent("heuristic", env.preset))
    tab = visit(url).start(task, seed=1)
    expect(tab["#verdict"]).to_be_hidden()
    tab.press("Auto play")
    expect(tab["#verdict"]).to_contain_text("0 damaged" if task != "task_1_easy" else "damaged")
    expect(tab["#figures"]).to_contain_text(f"{trace.total_reward:+.3f}")
    assert tab["#model-text"].text_content() == trace.steps[-1].text
    assert tab["#rewards rect"].count() == sum(len(step.components) for step in trace.steps)


@pytest.mark.parametrize("task", TASKS)
def test_the_form_offers_only_actions_that_the_environment_knows(visit, url, task):
    tab = visit(url).start(task)
    verbs = tab["#action-form select"].first.locator("option").all_inner_texts()
    env = scrubgym.make(task)
    schema = json.dumps(env.preset.episode.action_model.model_json_schema())
    assert len(verbs) >= 6
    assert [verb for verb in verbs if verb not in schema + env.instructions] == []


def test_the_form_the_command_line_and_one_click_each_take_a_step(visit, url):
    tab, other = visit(url).start("repair_easy", 1), visit(url).start("repair_easy", 1)
    tab["#action-form select"].first.select_option("set")
    tab["#play-grid tbody tr >> nth=2 >> td >> nth=1"].click()
    tab["#action-form [name=value]"].fill(MARKUP)
    tab.press("Send")
    expect(tab["#play-grid tbody tr >> nth=2 >> td.changed"]).to_contain_text(MARKUP)
    tab["[name=command]"].fill("dance")
    tab["[name=command]"].press("Enter")
    expect(tab["#response"]).to_contain_text("no command found")
    tab["#cues button"].first.focus()
    tab.page.keyboard.press("Enter")
    expect(tab["#response"]).to_contain_text("apply 1")
    expect(tab["#figures"]).to_contain_text("9 of 12")
    expect(other.press("Auto step")["#figures"]).to_contain_text("11 of 12")


def test_a_run_is_browsed_with_two_agents_on_one_seed(visit, url):
    tab = visit(url, "runs")
    expect(tab["#run-summary tbody tr"]).to_have_count(2)
    first = scrubgym.make("repair_easy").reset(seed=0, split="test")
    assert tab["article >> nth=1 >> pre"].all_text_contents() == [first.text, MARKUP]
    expect(tab.press("Next step")["article >> nth=1 >> .wrote"]).to_have_text("submit")
    tab["#run"].select_option("runs/trained")
    expect(tab["figure"]).to_contain_text("Warm-up loss")
    expect(tab["figure circle"]).to_have_count(2)


def test_a_file_goes_from_upload_to_download(visit, url):
    tab = visit(url, "clean").choose("towns.csv", MESSY.encode())
    tab.press("Accept all that is sure")
    expect(tab["#file-head"]).to_contain_text("2 cells changed")
    tab.press("Undo").press("Accept only Lisbno")
    expect(tab["#file-grid"]).to_contain_text("1 row changed")
    tab.press("Reject Typo town")
    expect(tab["#findings"]).to_contain_text("0 open findings")
    expect(tab.press("Last rows")["#file-grid td.changed"]).to_have_text("Lisbno Lisbon")
    assert tab.download("Cleaned file") == ("towns.clean.csv", MESSY.replace("Lisbno", "Lisbon"))
    assert len(json.loads(tab.download("Recipe")[1])["ops"]) == 1
    assert "Lisbno" in tab.download("Report")[1]


def test_markup_stays_text_and_a_phone_needs_no_sideways_scrolling(visit, url):
    tab = visit(url)
    tab.page.set_viewport_size({"width": 360, "height": 740})
    plain = MARKUP.replace('"', "'")
    for view in ("Play", "Runs", "Clean"):
        tab.page.get_by_role("link", name=view).click()
        expect(tab[f"#{view.lower()}-view"]).to_be_visible()
        if view == "Clean":
            tab.choose(f"{plain}.csv", f"id,{plain}\n1,{plain}\n2, {plain}\n".encode())
        assert tab.settled().page.evaluate("document.documentElement.scrollWidth") <= 360
    for part in ("#file-head h2", "#file-grid thead", "#file-grid tbody", "#findings"):
        expect(tab[part]).to_contain_text(plain)
    assert tab["main img"].count() == 0


def test_a_refused_upload_says_why_and_keeps_the_open_file(visit, url, tmp_path):
    tab = visit(url, "clean").choose("towns.csv", MESSY.encode())
    expect(tab.choose("empty.csv", b"")["#message"]).to_contain_text("is empty")
    with (huge := tmp_path / "huge.csv").open("wb") as file:
        file.truncate(MAX_UPLOAD_BYTES + 1)
    tab["#file"].set_input_files(huge)
    expect(tab["#message"]).to_contain_text("over the limit")
    expect(tab.press("Accept all that is sure")["#file-head"]).to_contain_text("2 cells changed")
    tab.choose("short.csv", b"a,b,c\n1,2,3\n4,5\n6,7,8\n")
    expect(tab["#message"]).to_contain_text("--ragged")
    tab["[name=ragged]"].check()
    expect(tab.press("Read again")["#file-head"]).to_contain_text("3 rows")
    expect(tab["#message"]).to_be_hidden()


def test_the_page_outlives_its_server(visit):
    with threaded() as url:
        player = visit(url)
        cleaner = visit(url, "clean").choose("towns.csv", MESSY.encode())
        cleaner.press("Accept only Lisbno")
    expect(player.press("Auto step")["#message"]).to_contain_text("does not answer")
    with threaded(port=urlsplit(url).port):
        expect(player.press("Try again")["#message"]).to_contain_text("expired")
        expect(player.press("Start again").press("Auto step")["#figures"]).to_contain_text("11 of")
        expect(cleaner.press("Undo")["#message"]).to_contain_text("expired")
        expect(cleaner.press("Restore my work")["#file-head"]).to_contain_text("1 cell changed")
