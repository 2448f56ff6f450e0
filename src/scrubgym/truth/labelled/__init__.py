"""Labelled tables: the frozen forest that judges them, their sources and their faults."""
