"""Files and changed tables for the tests."""

import io
import zipfile

import numpy as np
import openpyxl
import pyarrow.parquet as pq
import xlsxwriter

from scrubgym.table import Column, Patch, Table


def revised(document, *edits, remove=(), append=(), drop=(), rename=None, insert=None):
    """The table after `(column, position, text)` edits and the rest, and its columns' origins.

    `insert` gives each new column's name with the name of the one before it, and its cells.
    """
    table = document.table
    for column, position, text in edits:
        table = table.apply(Patch.of(table.edit(column, np.array([position]), [text])))
    table = table.apply(table.removal(np.array(remove, dtype=int)))
    if append:
        table = table.apply(table.addition([Column.of([cell]) for cell in append]))
    columns, origins = {}, {}
    for name, column in table.columns.items():
        if name not in drop:
            new_name = (rename or {}).get(name, name)
            columns[new_name], origins[new_name] = column, name
        for new_name, (before, cells) in (insert or {}).items():
            if before == name:
                columns[new_name] = Column.of(cells)
    return Table(columns, table.ids, table.next_id), origins


def workbook(build=None, options=None, **sheets):
    """A workbook of these rows. A cell may be `(value, number format)`; `build` adds the rest."""
    book = xlsxwriter.Workbook(content := io.BytesIO(), {"in_memory": True, **(options or {})})
    for name, rows in sheets.items():
        sheet = book.add_worksheet(name)
        for row, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                value, code = cell if isinstance(cell, tuple) else (cell, None)
                sheet.write(row, column, value, code and book.add_format({"num_format": code}))
    if build:
        build(book, *book.worksheets())
    book.close()
    return content.getvalue()


def opened(content, **options):
    return openpyxl.load_workbook(io.BytesIO(content), **options)


def values(content, sheet=0, **options):
    return [list(row) for row in opened(content, **options).worksheets[sheet].values]


def parts(content):
    archive = zipfile.ZipFile(io.BytesIO(content))
    return {name: archive.read(name) for name in archive.namelist()}


def zipped(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def parquet(table, **options):
    pq.write_table(table, content := io.BytesIO(), **options)
    return content.getvalue()
