"""Runs every detector, and orders what they find."""

from scrubgym import plugins
from scrubgym.detect import across, column
from scrubgym.detect.finding import Finding
from scrubgym.table import Rules, Table

VERSION = "1"
"""Changes whenever the findings for some table may."""


def detect(
    table: Table, rules: Rules | None = None, original: Table | None = None
) -> list[Finding]:
    """All findings, the surest first. The same table and rules always give the same list."""
    detectors = (*column.DETECTORS, *across.DETECTORS, *plugins.load("detectors").values())
    declared = rules or Rules()
    findings = [finding for detector in detectors for finding in detector(table, declared)]
    return sorted(findings, key=lambda finding: -finding.confidence)
