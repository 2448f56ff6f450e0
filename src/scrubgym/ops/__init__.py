"""Repairs. Each op is defined in the module for its subject, and found here by name."""

from scrubgym.ops.base import AnyOp, ColumnOp, Effect, Op, Origin, ValueOp, load_op, op_types

__all__ = ["AnyOp", "ColumnOp", "Effect", "Op", "Origin", "ValueOp", "load_op", "op_types"]
