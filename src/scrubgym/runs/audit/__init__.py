"""The audit: tries to earn reward without repairing, and checks what every environment promises."""

from scrubgym.runs.audit.report import Check, Report, audit

__all__ = ["Check", "Report", "audit"]
