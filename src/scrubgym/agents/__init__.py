"""The agent protocol and the agents that are tied to no environment."""

import logging

# On import it warns of an optional kernel. This runs before anything that imports it.
logging.getLogger("bitsandbytes.backends.cpu.ops").setLevel(logging.ERROR)
