import os
import sys
from contextlib import asynccontextmanager

import anyio
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

import scrubgym

MESSY = "id,town\n" + "".join(f"{n},Lisbon\n{n + 50},Coimbra\n" for n in range(20)) + "99,Lisbno\n"


@asynccontextmanager
async def assistant(*arguments):
    """Yields a function that calls a tool of the real command, for its error flag and text."""
    command = ["-m", "scrubgym", "mcp", *map(str, arguments)]
    server = StdioServerParameters(command=sys.executable, args=command)
    async with stdio_client(server, sys.__stderr__) as pipes, ClientSession(*pipes) as session:
        await session.initialize()

        async def call(tool, **parameters):
            result = await session.call_tool(tool, parameters)
            return result.isError, "\n".join(part.text for part in result.content)

        yield call


def test_an_assistant_plays_a_task_and_has_no_file_tools_by_default():
    env, sql = scrubgym.make("repair_easy"), scrubgym.make("sql_easy")

    async def talk():
        async with assistant() as call:
            assert "master_audit" in (await call("list_tasks"))[1]
            assert "start_episode first" in (await call("act", action="submit"))[1]
            _, opening = await call("start_episode", task="repair_easy", seed=4)
            assert opening.endswith(env.reset(seed=4).text)
            assert await call("act", action="apply 1") == (False, env.step("apply 1").text)
            _, last = await call("act", action={"message": "submit"})
            assert last.endswith(f"return {env.step('submit').reward:.3f}")
            assert "a sql task" in (await call("run_sql", sql="SELECT 1"))[1]

            _, opening = await call("start_episode", task="sql_easy", seed=4)
            assert opening.endswith(sql.reset(seed=4).text)
            assert (await call("run_sql", sql="DELETE FROM t"))[1] == sql.step("DELETE FROM t").text
            assert (await call("undo"))[1] == sql.step("undo").text
            assert "Unknown tool" in (await call("open_file", path="a.csv"))[1]

    anyio.run(talk)


def test_an_assistant_cleans_a_file_and_stays_inside_the_folder(tmp_path):
    allowed = tmp_path / "allowed"
    allowed.mkdir()
    for path in (allowed / "towns.csv", allowed / "other.csv", tmp_path / "private.csv"):
        path.write_text(MESSY)
    (allowed / "link.csv").symlink_to(tmp_path / "private.csv")
    (allowed / "loop").symlink_to("loop")
    (allowed / "outward").symlink_to(tmp_path)
    os.mkfifo(allowed / "pipe.csv")
    by_loop = "loop/../outward/private.csv"

    async def talk():
        async with assistant("--folder", allowed) as call:
            for path in ("../private.csv", str(tmp_path / "private.csv"), "link.csv", by_loop):
                refused, why = await call("open_file", path=path)
                assert refused and "not a file inside the allowed folder" in why
            assert "not a regular file" in (await call("open_file", path="pipe.csv"))[1]
            assert "towns.csv" in (await call("list_files"))[1]
            assert (await call("list_files", folder="outward"))[0]
            assert '"Lisbno" x1' in (await call("open_file", path="towns.csv"))[1]
            assert "no finding 9" in (await call("edit_file", command="apply 9"))[1]
            await call("edit_file", command="set 0 town Faro")
            change = "UPDATE t SET town = 'Porto' WHERE id = '50'"
            assert "needs a reason" in (await call("run_sql", sql=change))[1]
            assert (await call("run_sql", sql=change, reason="it moved"))[1].startswith("1 cell")
            await call("repair_file", level="thorough")
            await call("run_sql", sql="DELETE FROM t", reason="a slip")
            assert (await call("undo"))[1] == "undid: 41 rows removed"
            for path in (
                "../out.csv",
                "towns.csv",
                "other.csv",
                "link.csv",
                "loop/../outward/o.csv",
            ):
                assert (await call("save_file", path=path))[0]
            assert (await call("save_file", path="out.csv"))[1].startswith("wrote out.csv")

    anyio.run(talk)
    expected = MESSY.replace("Lisbno", "Lisbon").replace("Lisbon", "Faro", 1)
    assert (allowed / "out.csv").read_text() == expected.replace("Coimbra", "Porto", 1)
    assert "it moved" in (allowed / "out.changes.csv").read_text()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["allowed", "private.csv"]
    assert (allowed / "towns.csv").read_text() == (allowed / "other.csv").read_text() == MESSY
