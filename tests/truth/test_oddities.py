"""Which of a real table's own cells an agent could take for an incident's."""

import pytest

from scrubgym.table import Column
from scrubgym.truth.oddities import oddities

COUNTS = [str(number) for number in range(20, 50)]


@pytest.mark.parametrize(
    ("usual", "odd"),
    [
        (COUNTS, ["-1"] * 12),
        (COUNTS, ["-9999", "-9998"] * 20),
        (COUNTS, ["999.9"] * 2),
        (COUNTS, ["-22", "s", "1,200"]),
        ([f"-{count}" for count in COUNTS], ["80.2"]),
        (["83rd Street", "83rd Street", "Elm Road"], ["83rdStreet", "None", "MontrÃ©al"]),
        (["06511", "10001", "00501"], ["417"]),
        (["2021-03-01", "2021-03-02", "2021-03-04"], ["03/05/2021"]),
        (["ELM", "OAK", "12"], ["Ash"]),
        ([], ["-9999.0"] * 3),
        (["2021/03/01", "2021/03/02"], ["9999/09/09", "1899/12/30"]),
        (["03/01/2021 12:00", "03/02/2021 12:00"], ["1/1/1900 0:00"]),
        (["Elm Road", "Oak & Ash"], ["Yew &amp; Fir", "Bay Road,", '"Box"', "Fig_x000D_"]),
        (["Alameda", "Los Angeles", "Napa", "Yolo", "USGS"], ["CALIFORNIA", "orange"]),
        (["91-93", "121, 128", "213-243", "No Coverage"], ["362 to 365"]),
        ([*COUNTS, "1e-05", "999"], []),
        ([str(number) for number in range(-9, 30)], []),
        (["Elm Road", "Oak Road", "NASA", "Unknown", "1-12", "11-2"], []),
        ([None], []),
    ],
)
def test_only_the_odd_cells_are_found(usual, odd):
    column = Column.of([*usual, *odd])
    assert column.cells_at(oddities(column)) == odd
