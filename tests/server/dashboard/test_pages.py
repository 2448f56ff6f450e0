"""The dashboard in a real browser."""

import json
import re
from urllib.parse import quote, urlsplit

import httpx
from filelock import FileLock
from playwright.sync_api import expect

import scrubgym
from scrubgym.runs.folder import RunFolder
from scrubgym.runs.rollout import Rollout, rollout
from scrubgym.runs.roster import load_agent
from scrubgym.server.settings import MAX_UPLOAD_BYTES
from tests.server import toy
from tests.server.dashboard.screen import MARKUP, Screen
from tests.servers import threaded

REPAIR = "play?task=repair_medium&seed=1"
EDITOR = "#command-line textarea"
TOWNS = ["Lisbon", "Coimbra"] * 20 + [" Lisbon", "Coimbra "]
MESSY = "id,town,team,note\n" + "".join(
    f"{n},{town},{' ' * (n == 3)}red,fine{' ' * (n == 5)}\n" for n, town in enumerate(TOWNS)
)


def steps_taken(tab):
    left, budget = tab["#figures b >> nth=1"].text_content().split(" of ")
    return int(budget) - int(left)


def cleaning(visit, url):
    return visit(url, "clean").choose("towns.csv", MESSY.encode())


def answer(tab, verb, column):
    return tab["#findings li"].filter(has=tab[f"code:text-is('{column}')"]).get_by_text(verb)


def test_the_page_opens_on_repair_and_a_sql_episode_ends_with_its_incidents(visit, url):
    tab = visit(url)
    expect(tab["#figures"]).to_contain_text("repair_easy, seed 0")
    tab["[name=task_id]"].select_option("sql_medium")
    env = scrubgym.make("sql_medium")
    env.reset(seed=0)
    column = env.episode.table.names[1]
    tab.enter(EDITOR, "SELECT NULL AS a, '' AS b, count(*) AS n FROM t", "Control+Enter")
    expect(tab["#response td"]).to_have_text(["NULL", "empty", str(len(env.episode.table))])
    tab.enter(EDITOR, f"""UPDATE t SET "{column}" = '{MARKUP}' WHERE _row < 2""", "Control+Enter")
    expect(tab["#play-grid td.changed ins"]).to_have_text([MARKUP] * 2)
    tab.press("Undo").enter(EDITOR, "SELEC 1", "Control+Enter")
    expect(tab[EDITOR]).to_have_value("SELEC 1")
    expect(tab["#verdict"]).to_be_hidden()
    tab.press("Submit")
    expect(tab["#verdict .incidents li .heading > b"]).to_have_text(
        [incident.kind.replace("_", " ") for incident in env.episode.score().restored]
    )
    expect(tab["#verdict .incidents li >> nth=0"]).to_contain_text("0% restored")
    assert tab["main img"].count() == 0


def test_auto_play_is_the_heuristics_episode_of_the_task_that_was_just_chosen(visit, url):
    tab = visit(url, "play?task=sql_easy&seed=1")
    for task in ("null_hunter", "task_1_easy"):
        env = scrubgym.make(task)
        (trace,) = rollout([Rollout(env, "heuristic", 1)], load_agent("heuristic", env.preset))
        tab["[name=task_id]"].select_option(task)
        tab.press("Auto play")
        expect(tab["#figures"]).to_contain_text(f"{trace.total_reward:+.3f}")
        expect(tab["#verdict"]).to_be_visible()
        assert tab["#model-text"].text_content() == trace.steps[-1].text
        assert tab["#rewards rect"].count() == sum(len(step.components) for step in trace.steps)


def test_the_verdict_is_the_graders_and_comes_into_sight(visit, url):
    env = scrubgym.make("master_audit")
    (trace,) = rollout([Rollout(env, "heuristic", 7)], load_agent("heuristic", env.preset))
    actions = quote(json.dumps([step.action for step in trace.steps[:2]]))
    tab = visit(url, f"play?task=master_audit&seed=7&actions={actions}")
    env.reset(seed=7)
    for action in (*(step.action for step in trace.steps[:2]), {"action_type": "done"}):
        graded = env.step(action).metrics
    tab.page.set_viewport_size({"width": 360, "height": 400})
    badge = tab.press("Submit")["#verdict .badge >> nth=0"]
    expect(badge).to_have_text(
        re.compile(rf"^{graded['repaired']:,.0f} (cell|row|fault)s repaired")
    )
    expect(badge).to_be_in_viewport()


def test_the_form_keeps_the_clicked_cell_and_can_empty_it(visit, url):
    tab = visit(url, REPAIR)
    tab["#play-grid tbody tr >> nth=2 >> td >> nth=1"].click()
    tab["#action-form select"].first.select_option("set")
    tab.press("Send")
    expect(tab["#play-grid tbody tr >> nth=2 >> td >> nth=1 >> ins"]).to_have_text("empty")
    tab.enter("#command-line input", "dance")
    expect(tab["#response"]).to_contain_text("no command found")


def test_an_episode_outlasts_reload_back_and_sharing_in_one_session(visit):
    with threaded(max_sessions=2) as url:
        tab = visit(url, REPAIR).press("Auto step")
        seen, address = tab["#model-text"].text_content(), urlsplit(tab.page.url).fragment
        assert "seed=1" in address and "step=1" in address
        assert tab.reload()["#model-text"].text_content() == seen
        assert tab.visit_the_api_and_return()["#model-text"].text_content() == seen
        assert steps_taken(tab.press("Reset")) == 0
        tab.page.go_back()
        expect(tab["#model-text"]).to_have_text(seen)
        # The second and last place on the server is still free.
        assert visit(url, address)["#model-text"].text_content() == seen


def test_a_double_click_or_a_double_enter_is_one_action(visit, url):
    tab = visit(url, REPAIR)
    tab["#cues button"].first.dblclick()
    assert steps_taken(tab.settled()) == 1
    # The second half may come after the answer, when another button is in the same place.
    tab.page.mouse.down(click_count=2)
    tab.page.mouse.up(click_count=2)
    assert steps_taken(tab.settled()) == 1
    tab["#cues button"].first.focus()
    assert steps_taken(tab.press_enter_twice()) == 2
    tab = cleaning(visit, url)
    tab["#findings"].get_by_text("Accept").first.dblclick()
    expect(tab.settled()["#tabs"]).to_contain_text("Decisions (1)")
    tab["#findings"].get_by_text("Accept").first.focus()
    expect(tab.press_enter_twice()["#tabs"]).to_contain_text("Decisions (2)")
    expect(tab.visit_the_api_and_return()["#tabs"]).to_contain_text("Decisions (2)")


def test_a_failed_request_is_sent_again_once_and_the_pickers_stay_true(visit, url):
    tab = visit(url, REPAIR)
    tab.lose_next_answer("**/board?*")
    tab["#cues button"].first.click()
    assert steps_taken(tab.settled().press("Try again")) == 1
    tab.page.route("**/board?*", lambda route: route.abort(), times=1)
    tab["[name=seed]"].fill("2")
    tab["[name=seed]"].blur()
    expect(tab["#message"]).to_contain_text("does not answer")
    expect(tab["[name=seed]"]).to_have_value("1")
    expect(tab.press("Try again")["#figures"]).to_contain_text("seed 2")
    expect(tab["[name=seed]"]).to_have_value("2")
    tab.page.goto(f"{url}/#play?task=unheard_of")
    expect(tab["#message"]).to_contain_text("Unknown task")
    expect(tab.reload()["#figures"]).to_contain_text("repair_medium, seed 2")


def test_a_plug_in_is_played_with_no_view_of_its_own_behind_a_password_prompt(browser):
    with threaded(toy.tasks(), token="sesame") as url, browser.new_context() as context:
        page, asked = context.new_page(), []
        session = context.new_cdp_session(page)

        def type_password(prompt):
            asked.append(prompt["authChallenge"]["scheme"])
            typed = {"response": "ProvideCredentials", "username": "me", "password": "sesame"}
            reply = {"requestId": prompt["requestId"], "authChallengeResponse": typed}
            session.send("Fetch.continueWithAuth", reply)

        session.on("Fetch.authRequired", type_password)
        session.on(
            "Fetch.requestPaused",
            lambda sent: session.send("Fetch.continueRequest", {"requestId": sent["requestId"]}),
        )
        session.send("Fetch.enable", {"handleAuthRequests": True})
        page.goto(url)
        tab = Screen(page).settled().press("Auto play")
        expect(tab["#verdict"]).to_contain_text("outcome")
        assert asked == ["basic"]


def test_two_agents_are_compared_step_by_step_and_the_address_keeps_the_place(visit, url, runs):
    tab = visit(url, "runs?run=runs/first")
    traces = list(RunFolder(runs / "first").traces())
    differing = [t.seed for t in traces if t.agent != "oracle" and not t.success]
    tab.pick("Show", "success differs")
    expect(tab["#run-episodes tbody th"]).to_have_text(list(map(str, differing)))
    tab.press(str(differing[-1]), "#run-episodes").press("Next step")
    for again in (lambda: tab.press("Refresh"), tab.reload):
        expect(again()["#run-steps h2"]).to_have_text(f"Seed {differing[-1]}")
        expect(tab["article >> nth=1 >> .current .wrote"]).to_have_text("submit")
    model = tab["article >> nth=1"]
    expect(model.locator(".chip")).to_have_text(["1 SELECT 1 AS looked", "2 submit"])
    expect(model.locator(".thread .wrote")).to_have_count(2)
    expect(model).to_contain_text(MARKUP)
    tab.press("First difference: step 1")
    expect(model.locator(".chip.fork")).to_have_attribute("aria-pressed", "true")
    tab.press("Next step")
    model.get_by_role("link", name="Play from here").click()
    expect(tab["#response th"]).to_have_text("looked")
    assert tab.page.evaluate("scrollY") == 0


def test_a_run_says_how_far_it_is_and_a_training_run_sets_its_phases_side_by_side(visit, url, runs):
    tab = visit(url, "runs?run=runs/killed")
    expect(tab["#run-state"]).to_contain_text("stopped before its end4 of 6 episodes")
    expect(tab["#run-summary"]).to_contain_text("over oracle, on 1 seed")
    with FileLock(runs / "unborn/.lock"):
        tab["#run"].select_option("runs/unborn")
        expect(tab["#run-state"]).to_contain_text("running0 of 6 episodesNo episode has ended")
    tab["#run"].select_option("runs/trained")
    expect(tab["figure"]).to_contain_text("SFT step")
    assert sorted(tab.settled()["article b"].all_text_contents()) == ["GRPO", "warm-up"]


def test_a_run_shows_the_figures_and_warnings_that_the_command_prints(visit, url, runs):
    tab, row = visit(url, "runs?run=runs/sampled"), RunFolder(runs / "sampled").summary()[-1]
    expect(tab["#run-state"]).to_contain_text("null_hunter can be earned without repairing")
    expect(tab["#run-summary"]).to_contain_text(re.compile("temperature 0.*classic reward"))
    for label, text in {
        "precision": f"{row.precision:.3f}",
        "recall": f"{row.recall:.3f}",
        "F1": f"{row.f1:.3f}",
        "cells damaged": f"{row.damaged:.1f}",
        "pass@2": f"{row.pass_at[2]:.0%}",
    }.items():
        expect(tab[f"td[data-label='{label}']"].last).to_have_text(text)
    expect(tab["article a"]).to_have_count(2)
    # The server was not given the pair, so its episodes cannot be played on.
    expect(tab.pick("Task", row.task)["article a"]).to_have_count(0)


def test_deciding_one_value_keeps_the_readers_place_in_the_evidence(visit, url):
    rows = "".join(f"{n},{' ' * (n < 20)}name {n},{' ' * (n == 50)}red\n" for n in range(90))
    tab = visit(url, "clean").choose("names.csv", f"id,name,team\n{rows}".encode())
    answer(tab, "Evidence", "name").click()
    tab.settled().press("Next changes")["#pane .group >> nth=5"].get_by_text("Accept").click()
    expect(tab.settled()["#pane .pager"]).to_contain_text("9–16 of 19 changes")
    assert tab["#desk"].evaluate("desk => desk.scrollTop") > 0
    expect(tab.press("Show 19 cells in the table")["#pane td.changed"]).to_have_count(19)
    answer(tab, "Evidence", "team").click()
    answer(tab.settled().press("Table"), "Accept", "name").click()
    expect(tab.settled()["#pane td.changed ins"]).to_have_text(["red"])


def test_a_finding_shows_its_evidence_and_any_decision_can_be_taken_back(visit, url):
    tab = cleaning(visit, url)
    answer(tab, "Evidence", "town").click()
    expect(tab["#pane .group del mark"]).to_have_text(["·", "·"])
    expect(tab["#pane tr.supporting td.supporting"]).to_have_text(["Lisbon"] * 2 + ["Coimbra"] * 2)
    tab["#pane .group >> nth=0"].get_by_text("Accept").click()
    answer(tab.settled(), "Reject", "team").click()
    tab.settled().press("Accept all lossless").press("Undo").press("Decisions (2)")
    expect(tab["#pane .badge"]).to_have_text(["rejected", "accepted"])
    tab["#pane"].get_by_text("Take back").last.click()
    expect(tab.settled()["#pane .badge"]).to_have_text(["rejected"])
    tab.press("Accept all lossless")
    cleaned = MESSY.replace(" Lisbon", "Lisbon").replace("a ,", "a,").replace("fine ", "fine")
    assert tab.download("Cleaned file") == ("towns.clean.csv", cleaned)


def test_a_persons_own_repairs_go_into_the_recipe(visit, url):
    tab = cleaning(visit, url).press("Table").enter("#pane [name=row]", "42")
    tab["#pane tr.sought td >> nth=3"].click()
    tab.enter("#cell-editor input", "odd").enter("#pane [name=search]", "ODD")
    expect(tab["#pane tbody th"]).to_have_text(["42"])
    tab["#pane td >> nth=1"].click()
    tab.press("Merge spellings…")["#pane label.value"].nth(1).click()
    tab["#pane [name=rename]"].fill("city")
    tab.enter("#pane [name=into]", "Lisboa")
    tab.press("Set rules").press("SQL")
    tab.enter("#sql-form textarea", "UPDATE t SET team = 'blue' WHERE id = '0'", "Control+Enter")
    expect(tab["#pane td.changed"]).to_have_text("red → blue")
    expect(tab["#tabs"]).to_contain_text("Decisions (3)")
    recipe = json.loads(tab.press("Apply").download("Recipe")[1])
    assert [op["op"] for op in recipe["ops"]] == ["set", "replace", "sql"]
    assert recipe["ops"][1]["mapping"] == {" Lisbon": "Lisboa", "Lisbon": "Lisboa"}
    assert recipe["rules"]["columns"]["town"]["rename"] == "city"
    assert tab.download("Cleaned file")[1].startswith("id,city,team,note\n0,Lisboa,blue,fine\n")


def test_a_click_during_a_save_waits_its_turn_and_the_page_stays_where_it_is(visit, url):
    tab = cleaning(visit, url)
    tab.page.set_viewport_size({"width": 360, "height": 400})
    with tab.holding_next_request("**/file/decisions?*"):
        answer(tab, "Accept", "town").click()
        answer(tab, "Reject", "note").click()
        tab.page.evaluate("scrollTo(0, 200)")
    assert tab.settled().page.evaluate("scrollY") == 200
    expect(tab.press("Decisions (2)")["#pane .badge"]).to_have_text(["rejected", "accepted"])
    with tab.holding_next_request("**/file/decisions?*"):
        for _ in range(2):
            tab.button("Undo").click()
    expect(tab.settled()["#tabs"]).to_contain_text("Decisions (0)")


def test_a_refused_upload_keeps_the_open_file_and_reading_again_asks_first(visit, url, tmp_path):
    tab = cleaning(visit, url)
    expect(tab.choose("empty.csv", b"")["#message"]).to_contain_text("is empty")
    with (huge := tmp_path / "huge.csv").open("wb") as file:
        file.truncate(MAX_UPLOAD_BYTES + 1)
    tab["#file"].set_input_files(huge)
    expect(tab["#message"]).to_contain_text("over the limit")
    expect(tab.press("Accept all lossless")["#file-head"]).to_contain_text("4 cells changed")
    tab.choose("short.csv", b"a,b,c\n1,2,3\n4,5\n6,7, 8\n")
    expect(tab["#message"]).to_contain_text("--ragged")
    tab["[name=ragged]"].check()
    expect(tab.press("Read again").press("Accept all lossless")["#file-head"]).to_contain_text(
        "1 cell"
    )
    questions = []
    tab.page.once("dialog", lambda asked: (questions.append(asked.message), asked.dismiss()))
    expect(tab.press("Read again")["#file-head"]).to_contain_text("1 cell changed")
    assert "1 decision" in questions[0]
    tab.page.go_back()
    expect(tab["#file-head"]).to_contain_text("4 cells changed")


def test_work_outlives_the_server_a_lost_answer_and_a_file_saved_again(visit, tmp_path):
    (file := tmp_path / "towns.csv").write_text(MESSY)
    with threaded() as url:
        player, cleaner = visit(url, REPAIR).press("Auto step"), visit(url, "clean")
        cleaner["#file"].set_input_files(file)
        cleaner.settled().lose_next_answer("**/file/decisions?*")
        answer(cleaner, "Accept", "team").click()
        answer(cleaner.settled().press("Try again"), "Accept", "note").click()
        expect(cleaner.settled().reload()["#tabs"]).to_contain_text("Decisions (2)")
    file.write_text("saved,again\n")
    expect(player.press("Auto step")["#message"]).to_contain_text("does not answer")
    with threaded(port=urlsplit(url).port):
        assert steps_taken(player.press("Try again")) == 2
        cleaned = MESSY.replace(" red", "red").replace("fine ", "fine")
        assert cleaner.press("Cleaned file").download("Restore my work")[1] == cleaned
        key = urlsplit(cleaner.page.url).fragment.split("file=")[1].split("&")[0]
        emptied = {"params": {"name": "towns.csv"}, "headers": {"X-Session-Id": key}}
        httpx.put(f"{url}/file", content=MESSY, trust_env=False, **emptied)
        expect(cleaner.reload()["#file-head"]).to_contain_text("2 cells changed")


def test_markup_stays_text_and_no_view_needs_sideways_scrolling(visit, url):
    tab, plain = visit(url, "play?task=sql_easy"), MARKUP.replace('"', "'")
    for view in ("Play", "Runs", "Clean"):
        tab.page.get_by_role("link", name=view, exact=True).click()
        if view == "Clean":
            tab.settled().choose(f"{plain}.csv", f"id,{plain}\n1,{plain}\n2, {plain}\n".encode())
        for width in (360, 1280):
            tab.page.set_viewport_size({"width": width, "height": 740})
            assert tab.settled().page.evaluate("document.documentElement.scrollWidth") <= width
            if view == "Runs":
                gain = tab["td[data-label='paired gain'] >> nth=1"].bounding_box()
                assert gain["x"] + gain["width"] <= width
    for part in ("#file-head h2", "#pane thead", "#pane tbody", "#findings", "#kept"):
        expect(tab[part]).to_contain_text(plain)
    assert tab["main img"].count() == 0
