"""The graders. Each compares a table with the truth and returns a `Score`.

| grader | counts | for |
|---|---|---|
| `score_cells` | wrong cells before and after | generated instances of `repair` |
| `score_pair` | precision and recall of changed cells | real pairs |
| `score_incidents` | the share of each incident restored | `sql` |
| `score_schema` | the share of each kind of fault mended | `quality`, `validation`, `records` |
"""
