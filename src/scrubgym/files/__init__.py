"""Reading and writing tables as people save them. Polars is loaded only when a file is read."""

from scrubgym.files.read import read_table
from scrubgym.files.settings import ReadSettings

__all__ = ["ReadSettings", "read_table"]
