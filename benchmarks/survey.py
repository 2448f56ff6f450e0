"""`thorough` on an invented survey with free-text answers: `python -m benchmarks.survey FILE`.

FILE is written if it does not exist, so that two releases can be timed on the same one.
"""

import csv
import sys
import time
from datetime import datetime, timedelta
from importlib.resources import files
from itertools import accumulate
from pathlib import Path
from random import Random

from scrubgym.cleaner import Cleaning

ROWS = 17_000


def write_survey(path: Path) -> None:
    """Twenty columns: a time, amounts, closed questions, short answers and whole sentences."""
    rng = Random(0)
    listed = (files("symspellpy") / "frequency_dictionary_en_82_765.txt").read_text("utf-8-sig")
    vocabulary = listed.split()[:40_000:2]
    zipf = list(accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))

    def words(count: int, skipped: int = 0) -> str:
        ranks = rng.choices(range(len(zipf)), cum_weights=zipf, k=count)
        return " ".join(vocabulary[(rank + skipped) % len(vocabulary)] for rank in ranks)

    def typed(text: str) -> str:
        if rng.random() < 0.02:
            at = rng.randrange(len(text))
            text = text[:at] + text[at + 1 :]
        return rng.choices((text, text.lower(), f"{text} ", text.upper()), (85, 6, 8, 1))[0]

    def sometimes(share: float, text: str) -> str:
        return typed(text) if rng.random() < share else ""

    choices = [[words(2, 900).capitalize() for _ in range(4 + n)] for n in range(9)]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([f"question {n}" for n in range(20)])
        for row in range(ROWS):
            when = datetime(2024, 4, 1) + timedelta(seconds=97 * row + rng.randrange(90))
            answers = [f"{when:%m/%d/%Y %H:%M:%S}", f"{rng.randrange(20, 200) * 1000:,}"]
            answers += [sometimes(0.7, str(rng.randrange(50) * 500))]
            answers += [rng.choice(options) for options in choices]
            answers += [typed(words(rng.randint(1, n), 700 * n).title()) for n in (1, 1, 2, 3, 4)]
            answers += [
                sometimes(s, words(rng.randint(3, 25)).capitalize()) for s in (0.1, 0.3, 0.5)
            ]
            writer.writerow(answers)


if __name__ == "__main__":
    if not (source := Path(sys.argv[1])).exists():
        write_survey(source)
    start = time.process_time()
    cleaning = Cleaning(source)
    cleaning.repair("thorough")
    print(f"{cleaning.cells_changed:,} cells changed in {time.process_time() - start:.1f} s")
