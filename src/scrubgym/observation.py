"""What an agent sees."""

from abc import abstractmethod

from pydantic import BaseModel, ConfigDict


class Observation(BaseModel):
    """What a policy chooses from. Outside a conversation, it is complete without the history."""

    model_config = ConfigDict(frozen=True)

    @abstractmethod
    def render(self) -> str:
        """The compact text that a language model reads, made from the fields alone."""

    def abridged(self) -> str:
        """The part of the text that an action rests on, which is cheaper to train on."""
        return self.render()
