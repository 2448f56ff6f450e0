"""Right values that look wrong come through both levels, from file to file."""

import pytest

from scrubgym.cleaner import Cleaning


def cleaned(folder, cells, level):
    quoted = [f'"{cell}"' if "," in cell else cell for cell in cells]
    (folder / "in.csv").write_text("".join(f"{n},{c}\n" for n, c in enumerate(["value", *quoted])))
    cleaning = Cleaning(folder / "in.csv")
    cleaning.repair(level)
    return Cleaning(cleaning.save(folder / "out.csv")[0]).table["value"].cells()


RIGHT = {
    "codes with leading zeros": ["0042", "1300", "0007", "9120"],
    "ids beyond a float": ["18014398509481985", "18014398509481987", "18014398509481989"],
    "Namibia": ["KE", "NA", "UG", "TZ", "MZ"],
    "None as a level": ["Low", "None", "High", "Low", "None", "Medium"],
    "lists of choices": ["3", "1,2", "5", "2,4,6", "4"],
    "hexadecimal codes": ["7E21", "7F21", "90AB", "1E10"],
    "a machine that was off": ["1500", "1498", "0", "0", "1503", "1497", "0", "1501", "1499"],
    "negative amounts": ["-12.00", "3.75", "-0.10", "8.00"],
    "a unit on every value": ["97%", "85%", "100%", "92%"],
    "a rare name close to a common one": ["Niger"] + ["Nigeria"] * 14,
    "an inch mark": ['3" screw', "washer", "rivet"],
}


@pytest.mark.parametrize("level", ["safe", "thorough"])
@pytest.mark.parametrize("cells", RIGHT.values(), ids=RIGHT)
def test_right_values_stay(tmp_path, cells, level):
    assert cleaned(tmp_path, cells, level) == cells


@pytest.mark.parametrize(
    ("right", "faults"),
    [
        (
            [f"2023-06-{day:02}" for day in (1, 5, 8, 12, 20)],
            {"02/06/2023": "2023-06-02", "19/06/2023": "2023-06-19"},
        ),
        (["8.00", "-1.50", "23.10", "4.45", "6.20"], {"(17.30)": "-17.30"}),
        (["Slovakia"] * 12 + ["Slovenia"], {"slovakia": "Slovakia"}),
    ],
)
def test_only_the_faults_change(tmp_path, right, faults):
    assert cleaned(tmp_path, [*right, *faults], "thorough") == [*right, *faults.values()]


def test_a_repeat_that_may_be_real_stays(tmp_path):
    (path := tmp_path / "in.csv").write_text("what,paid\ntram,1.90\ntram,1.90\nsoup,6.50\n")
    cleaning = Cleaning(path)
    cleaning.repair("thorough")
    assert cleaning.save(tmp_path / "out.csv")[0].read_text() == path.read_text()
