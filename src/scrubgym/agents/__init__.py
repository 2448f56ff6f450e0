"""The agent protocol and the agents that are tied to no environment."""
