"""Games and agents in the form in which they travel: what it takes to load the same ones on another machine."""

import dataclasses
import hashlib
import shutil
from pathlib import Path
from typing import NamedTuple

from simulate import agents, games, specs
from simulate.compiler.vectors import packed, unpacked
from simulate.core.agent import Agent, Knowledge
from simulate.core.game import Game
from simulate.errors import SpecError

_NETWORK_AGENTS = ("deep-cfr", "td")  # whose knowledge is the weights of a network
_TRAINED_AGENTS = ("cfr", *_NETWORK_AGENTS)


class PortableGame(NamedTuple):
    """What another machine needs in order to load the same game. A user's game brings its code along."""

    spec: str
    text: str | None  # the code of a user's game

    @classmethod
    def of(cls, game: Game) -> "PortableGame":
        """Return the portable form of a game."""
        return cls(game.spec, game.text)

    def load(self) -> Game:
        """Load the game on this machine."""
        return games.load_game(self.spec, text=self.text)


class PortableAgent(NamedTuple):
    """What another machine needs in order to load the same agent. A trained agent brings its knowledge along.

    The agent `perfect` solves the game again instead, since its knowledge holds addresses of this process.
    """

    name: str
    foresight: int
    knowledge: Knowledge | None
    program: str | None  # a hash of its outside program

    @classmethod
    def of(cls, agent: Agent, game: Game) -> "PortableAgent":
        """Return the portable form of an agent that is to play the given game."""
        kind, _ = specs.split(agent.name)
        knowledge = agent.knowledge(game) if kind in _TRAINED_AGENTS else None
        return cls(agent.name, agent.foresight, knowledge, _program_hash(agent.name))

    def load(self) -> Agent:
        """Load the agent on this machine. Raise a SpecError if its outside program is a different file here."""
        agent = dataclasses.replace(agents.load_agent(self.name), foresight=self.foresight)
        if _program_hash(self.name) != self.program:
            raise SpecError(f"its program for {self.name} is another one. Install the same file on both machines.")
        knowledge = self.knowledge
        if knowledge is None:
            return agent
        kind, _ = specs.split(self.name)
        if kind in _NETWORK_AGENTS:  # pickling has lost the alignment of the weights
            knowledge = knowledge._replace(learned=packed(unpacked(knowledge.learned)))
        return dataclasses.replace(agent, knowledge=lambda game: knowledge)


def _program_hash(agent: str) -> str | None:
    """Hash the outside program that plays for an agent, if there is one. Another version would play other moves."""
    command = agents.agent_options(agent).get("command")
    path = shutil.which(command) if command else None
    if path is None:
        return None
    try:
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise SpecError(f"cannot read {path} to compare it across the cluster: {error.strerror}.") from None
