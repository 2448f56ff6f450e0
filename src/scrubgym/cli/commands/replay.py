"""`scrubgym replay`."""

import json
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import typer

from scrubgym.cli import file_options, options
from scrubgym.errors import ScrubgymError
from scrubgym.wording import counted

app = typer.Typer()


@app.command()
@file_options.with_reading_flags
def replay(
    context: typer.Context,
    recipe: Annotated[Path, typer.Argument(metavar="RECIPE", help="As `clean` wrote it.")],
    file: Annotated[list[Path], typer.Argument(metavar="FILE...", help="One or more tables.")],
    output: Annotated[
        str | None,
        typer.Option(
            "--output",
            "-o",
            metavar="OUT",
            help="A file, or a folder such as out/ for NAME.clean.EXT. By default the input's.",
        ),
    ] = None,
    keep: file_options.Keep = None,
    rename: Annotated[
        list[str] | None,
        typer.Option(metavar="NEW=OLD", help="The file's NEW is the recipe's OLD. Repeatable."),
    ] = None,
    rules: file_options.RulesFile = None,
    typed: file_options.Typed = False,
    strict: Annotated[
        bool,
        typer.Option("--strict", help="Exit 1 on a new value, a broken rule or key, or drift."),
    ] = False,
    as_json: options.Json = False,
    **read: Any,
) -> None:
    """Apply a recipe to other files, and report how they differ from the one it was made on."""
    from scrubgym.cleaner import Cleaning, Recipe, RulesBroken
    from scrubgym.cleaner.outputs import Outputs
    from scrubgym.cli import outcome
    from scrubgym.cli.display import working
    from scrubgym.files.atomic import is_stream

    place = Path(output) if output else None  # As a path, it has lost any closing slash.
    outcome.make_way_for(context, place, as_json)
    loaded = Recipe.load(recipe)
    renames = dict(_pair(text, list(loaded.columns)) for text in rename or ())
    entries, status = [], 0
    is_folder = str(output).endswith("/") or (len(file) > 1 and "." not in Path(output or "").name)
    if place and is_folder and not (place.exists() or is_stream(place)):
        place.mkdir()
    for source, target in _targets(file, place).items():
        cleaning, written, error = None, [], None
        if len(file) > 1 and not as_json:
            outcome.say(f"{source}:")
        try:
            if source.exists():
                Outputs.beside(
                    target, [source, recipe, rules, *file], named=target == place, recipe=False
                )
            with working("Replaying"):
                cleaning = Cleaning.replayed(
                    loaded,
                    source,
                    keep=keep or (),
                    rename=renames,
                    rules=rules,
                    typed=typed,
                    **read,
                )
            written = outcome.save(cleaning, target, recipe=False)
        except RulesBroken as broken:
            error, status = str(broken), max(status, 1)
        except ScrubgymError as refusal:
            if len(file) == 1 and not as_json:
                raise
            error, status = str(refusal), 2
        if as_json:
            entries.append(outcome.as_json(source, cleaning, written, error))
        elif cleaning and not error:
            outcome.print_outcome(cleaning, written)
        if error:
            outcome.complain(f"scrubgym: {source}: {error}")
        elif strict and cleaning and (problems := cleaning.problems):
            outcome.complain(f"scrubgym: {source} has {counted(len(problems), 'problem')}")
            status = max(status, 1)
    if as_json:
        print(json.dumps(entries, indent=2))
    raise typer.Exit(status)


def _pair(text: str, known: list[str]) -> tuple[str, str]:
    """The two names of `NEW=OLD`. Either may hold an equals sign, so the recipe's settles it."""
    pairs = [(text[:at], text[at + 1 :]) for at, letter in enumerate(text) if letter == "="]
    if not pairs:
        raise ScrubgymError(f"--rename takes NEW=OLD, and {text} has no equals sign")
    return next((pair for pair in pairs if pair[1] in known or pair[0] in known), pairs[0])


def _targets(files: list[Path], output: Path | None) -> dict[Path, Path]:
    """Each file's output. Raises if two would be the same."""
    from scrubgym.cleaner.outputs import default_output

    if output and not output.is_dir():
        if len(files) > 1:
            raise ScrubgymError(
                f"with several files -o is a folder, and there is no folder {output}"
            )
        return {files[0]: output}
    targets = {file: (output or file.parent) / default_output(file).name for file in files}
    [(target, count)] = Counter(path.resolve() for path in targets.values()).most_common(1)
    if count > 1:
        raise ScrubgymError(f"two of the files would be written to {target.name}")
    return targets
