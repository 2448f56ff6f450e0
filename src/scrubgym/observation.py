"""What an agent sees."""

from abc import abstractmethod

from pydantic import BaseModel, ConfigDict


class Observation(BaseModel):
    """Complete without the history: a policy needs nothing else to choose its next action."""

    model_config = ConfigDict(frozen=True)

    @abstractmethod
    def render(self) -> str:
        """The compact text that a language model reads, made from the fields alone."""
