"""Rollouts, traces, evaluation and the audit."""
