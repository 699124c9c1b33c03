"""What `volo inspect` says of a recording."""

from typing import Any

from ..commands.outline import prompt_lines
from ..core.urls import relative_to
from ..core.writes import Write
from ..store.contents import HashedEpisode, HashedStep
from ..store.recording import Episode, Recording, Step
from ..store.timeline import Timeline, timelines
from ..tape.calls import Call
from ..tape.storage import decode
from ..tape.words import answer_of, last_turn
from .inventory import FATES, other_messages, stored, writes_made
from .terminal import say
from .text import count

_WIDEST = 140


def describe(recording: Recording) -> dict[str, Any]:
    screens = {screen.hash: screen for episode in recording.episodes for screen in episode.screens()}
    return {
        "session_name": recording.session_name,
        "ending": recording.pytest.ending if recording.pytest else "",
        "secrets": list(recording.secret_lengths),
        "writes": [each._asdict() | {"where": each.where} for each in writes_made(recording)],
        "other_messages": [each._asdict() | {"where": each.where} for each in other_messages(recording)],
        "stored": [each._asdict() for each in stored(recording)],
        "episodes": [_episode(episode) for episode in recording.runs],
        "tape": [[_call(call) for call in decode(sample)] for sample in recording.samples],
        "prompts": prompt_lines([call for sample in recording.samples for call in decode(sample)]),
        "noise": [vars(each) | {"description": each.describe()} for each in recording.noise],
        "screens": [
            {
                "hash": key,
                "url": relative_to(screen.origin, screen.url),
                "title": screen.title,
                "nodes": len(screen.nodes),
            }
            for key, screen in screens.items()
        ],
    }


def _call(call: Call) -> dict[str, Any]:
    return {
        "model": call.reply.model,
        "status": call.status,
        "seconds": call.seconds,
        "tokens": sum(call.reply.usage or ()),
        "asked": last_turn(call),
        "answer": answer_of(call),
    }


def _episode(episode: Episode | HashedEpisode) -> dict[str, Any]:
    steps, number = list[dict[str, Any]](), -episode.opened
    for step in episode.steps:
        number += step.event.is_step
        steps.append({"step": number, **_step(step)})
    if isinstance(episode, HashedEpisode):
        return {"label": "", "origin": episode.origin, "steps": steps}
    lines = {id(line.step): line for line in timelines(episode)}
    for described, each in zip(steps, episode.steps, strict=True):
        described |= _timeline(lines[id(each)]) if id(each) in lines else {}
    return {"id": episode.id, "role": episode.role, "label": episode.label, "origin": episode.origin, "steps": steps}


def _timeline(line: Timeline) -> dict[str, Any]:
    frames = [{"seconds": each.seconds, "screen": each.screen.hash, "answered": each.answered} for each in line.frames]
    return {"under": line.step.under, "frames": frames, "returns": line.returns, "rest": line.rest}


def _step(step: Step | HashedStep) -> dict[str, Any]:
    return {
        **step.event.model_dump(mode="json"),
        "description": step.describe(),
        "result": step.result,
        "writes": [_write(write) for write in step.outcome.writes],
    }


def _write(write: Write) -> dict[str, Any]:
    shown = ("method", "path", "fields", "status", "landed", "channel", "cause", "remarks")
    values = [{"name": each.name, "value": each.value, "type": each.type} for each in write.values]
    return {name: getattr(write, name) for name in shown} | {
        "values": values,
        "description": write.report(in_full=True),
    }


def show_description(description: dict[str, Any]) -> None:
    screens = {screen["hash"]: screen for screen in description["screens"]}
    say((description["session_name"], "bold"), f": episodes {len(description['episodes'])}, screens {len(screens)}")
    if description["ending"]:
        say((description["ending"], "yellow"))
    _show_inventory(description)
    if description["noise"]:
        say()
    for noise in description["noise"]:
        say(f"Noise: {noise['description']}")
    numbered = list(enumerate(description["episodes"], 1))
    for number, episode in (each for each in numbered if each[1].get("role") != "explore"):
        say()
        say((f"Episode {number}", "bold"), f"  {episode['label']}  {episode['origin']}")
        for step in episode["steps"]:
            after = screens.get(step["screen_after"], {"url": "", "title": ""})
            reached = f"  -> {(step['screen_after'] or '')[:8]} {after['url']}  {after['title']}"
            say((f"{step['step']:>3}  ", "dim"), step["description"], (reached, "dim"))
            for write in step["writes"]:
                _show_write(write)
            if isinstance(step["result"], dict) and step["result"].get("error"):
                say((f"       raised: {step['result']['error']}", "yellow"))
    _show_walks([each for each in numbered if each[1].get("role") == "explore"])
    _show_tape(description["tape"], description["prompts"])


def _show_inventory(description: dict[str, Any]) -> None:
    writes = description["writes"]
    sections = {
        "Writes that it sends": [each for each in writes if not each["stays_in_browser"]],
        "Writes to the browser's storage and cookies": [each for each in writes if each["stays_in_browser"]],
        "Other messages, which are taken to change nothing": description["other_messages"],
    }
    for heading, sendings in sections.items():
        say()
        say((heading, "bold"), "" if sendings else ": none")
        for each in sendings:
            facts = filter(None, (FATES.get(each["fate"]), *each["remarks"], each["where"]))
            say((f"  {each['text']}", "cyan"))
            say((f"      {'; '.join(facts)}", "dim"))
    say()
    say(("The file stores", "bold"))
    for each in description["stored"]:
        say(f"  {each['what']}", (f"  {each['detail']}", "dim"))


def _show_walks(walks: list[tuple[int, dict[str, Any]]]) -> None:
    """One line each, since most of their steps are the reference's."""
    if walks:
        say()
        say(("Explored", "bold"))
    for number, walk in walks:
        say((f"{number:>3}  ", "dim"), walk["label"])
        for write in (each for each in walk["steps"][-1]["writes"] if each["description"].endswith("(held back)")):
            _show_write(write)


def _show_write(write: dict[str, Any]) -> None:
    say((f"       write: {write['description']}", "cyan"), *((f" ({each})", "yellow") for each in write["remarks"]))


def _show_tape(samples: list[list[dict[str, Any]]], prompts: list[str]) -> None:
    def short(text: str) -> str:
        text = " ".join(text.split())
        return text if len(text) <= _WIDEST else text[: _WIDEST - 1] + "…"

    if prompts:
        say()
        say(("Prompts on the tape", "bold"))
    for line in prompts:
        say(f"     {line}")
    for number, calls in enumerate(samples, 1):
        tokens = count(sum(call["tokens"] for call in calls), "token")
        say()
        say((f"Tape, sample {number}", "bold"), f"  {count(len(calls), 'call')}, {tokens}")
        for place, call in enumerate(calls, 1):
            say((f"{place:>3}  ", "dim"), short(call["asked"]), (f"  ({count(call['tokens'], 'token')})", "dim"))
            say((f"       answer: {short(call['answer'])}", "cyan"))
