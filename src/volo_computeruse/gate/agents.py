"""From a task's `agent` to a function of a page and a goal."""

import inspect

from ..core.errors import VoloError
from .loading import load_callable
from .running import Agent
from .task import Task


def load_agent(task: Task) -> Agent:
    assert isinstance(task.agent, str), "a command is started by the rig"
    agent = load_callable(task.agent, task.agent_folder, "agent")
    try:
        inspect.signature(agent).bind("page", "goal")
    except TypeError as error:
        raise VoloError(f"the agent {task.agent} must take (page, goal): {error}") from error
    return agent
