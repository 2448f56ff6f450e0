"""The typed client. It speaks OpenEnv's protocol without importing the framework."""

from scrubgym.client.remote import RemoteEnvironment, connect

__all__ = ["RemoteEnvironment", "connect"]
