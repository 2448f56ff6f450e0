"""The environments: thin layers over the engine."""
