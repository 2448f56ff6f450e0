"""The generators and the grader of `quality`, `validation` and `records`."""
