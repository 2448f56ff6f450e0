spec_version: 1
name: scrubgym
type: space
runtime: fastapi
port: 8000

validation:
  reward:
    # Of one step, under either reward of any task.
    range: [-1.0, 1.0]
    # `outcome` charges up to 0.05 for the steps that the oracle takes.
    oracle_tolerance: 0.1
    floor_margin: 0.1
  resources:
    cpu: 1
    memory_mb: 2048
    disk_mb: 2048
    episode_timeout_s: 120
  network:
    mode: no-network
  capabilities:
    verifier:
      kind: reward_channel
    rubric_tree: true
    task_api: true
  types:
    tags: [data-cleaning, tabular]
  execution:
    probe_path: docs/openenv-probe.json
