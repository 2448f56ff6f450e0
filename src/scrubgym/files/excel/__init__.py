"""Workbooks: reading `.xlsx`, `.xls` and `.ods`, and writing `.xlsx`."""
