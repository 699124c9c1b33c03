"""What a recording keeps of its task, and whether a task is still that one. No secret leaves even a digest."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from ..config.task import Task
from ..config.variables import fill, is_password, names_in
from ..core.errors import VoloError
from ..core.hashes import screenshot_hash
from ..core.urls import origin_of
from ..core.volatile import looks_random
from ..redaction.credentials import is_preference
from ..redaction.secrets import Secrets
from ..store.parts import RecordedContext, TaskDigest
from ..store.recording import Recording

_SECRET_NAME = re.compile(
    r"pass|pwd|(?<![a-z])pin|otp|key|secret|token|auth|sess|cred|cookie|[cx]srf|sig|jwt|nonce|access|code", re.I
)
_SCHEME = re.compile(r"(?:basic|bearer|token) ", re.I)
_SETTING = re.compile(r"[01]|[A-Za-z][a-z]*(?:[_/-][A-Za-z]+)*")
"""Such as `dark` or `en-US`. Counters, dates and ids change when a login is renewed."""


def digest_of(task: Task, secrets: Secrets) -> TaskDigest:
    expect = task.expect.model_dump(exclude_defaults=True, exclude={"check"})  # a file's name changes on a cluster
    hidden = [value for name, value in task.variables.items() if value and is_password(name)]

    def digest(text: str) -> str:
        return "" if any(value in text for value in hidden) else _digest(text, secrets)

    return TaskDigest(
        goal=digest(task.goal),
        expect=digest(json.dumps(expect, sort_keys=True, ensure_ascii=False)),
        variables={name: digest(value) for name, value in task.variables.items()},
    )


def context_of(task: Task, secrets: Secrets) -> RecordedContext:
    return RecordedContext(
        appearance=task.context.appearance,
        headers={name.lower(): _header(name, value, secrets) for name, value in task.context.headers.items()},
        has_storage_state=bool(task.context.storage_state),
        storage=_storage(task, secrets),
    )


def check_context(task: Task, recording: Recording) -> None:
    if recording.context and (changes := list(_context_changes(recording.context, context_of(task, Secrets(None))))):
        raise VoloError(
            f"{task.recording_path} was recorded {'; and '.join(changes)}. Give this context a"
            " `recording` of its own, or record again with --fresh."
        )


def check_site(task: Task, recording: Recording) -> None:
    """Offline, the verdict is on the recorded site, and must not pass for one on another environment's."""
    env, origin = task.overrides.get("env", ""), recording.reference.origin
    is_recorded = origin in (origin_of(task.base_url or ""), origin_of(task.written_base_url or ""))
    if task.is_elsewhere and not (task.environments[env].recording or is_recorded):
        raise _needs_recording(task, env, f"{task.recording_path} is of another site than `{env}`")


def check_variables(task: Task, recording: Recording) -> None:
    """Refuse other values than the recorded ones, if the agent is told them. Its writes would be the wrong ones."""
    names = _changed_variables(task, recording.task) if recording.task else []
    if names and (task.flow_file or "goal" in changed_parts(task, recording)):
        raise other_variables(task, recording, names)


def suspect_variables(task: Task, recording: Recording) -> list[str]:
    """Those that may be why a clean run does not pass."""
    if recording.task:
        return _changed_variables(task, recording.task) if changed_parts(task, recording) else []
    chosen = task.environments.get(task.overrides.get("env", ""))
    return list(chosen.variables) if chosen and not chosen.recording else []


def other_variables(task: Task, recording: Recording, names: list[str]) -> VoloError:
    was = "was not" if recording.task else "does not seem to be"
    said = f"{task.recording_path} {was} recorded with this value of {', '.join(f'`{name}`' for name in names)}"
    env = task.overrides.get("env")
    if env and not (task.environments[env].recording or task.given_variables.keys() & set(names)):
        return _needs_recording(task, env, said)
    return VoloError(
        f"{said}. Give the recorded one with --var, record again with --fresh, or give each value or `--env` a"
        " `recording` of its own."
    )


def changed_parts(task: Task, recording: Recording) -> list[str]:
    """Of `goal` and `expect`."""
    then, now = recording.task, digest_of(task, Secrets(None))
    return [key for key in ("goal", "expect") if then and _differ(getattr(then, key), getattr(now, key))]


def changed_task(parts: list[str]) -> str:
    return (
        f"The task's {' and '.join(f'`{part}`' for part in parts)} changed since it was recorded. If it now asks for"
        " something else, record it again with --fresh."
    )


def _needs_recording(task: Task, env: str, why: str) -> VoloError:
    own = Path(task.recording).with_stem(f"{task.recording_path.stem}-{env}").as_posix()
    return task.error(
        ["environments", env],
        f"{why}. Give `{env}` a recording of its own, such as `recording: {own}`, and then run `volo record"
        f" {task.path} --env {env}`",
    )


def _changed_variables(task: Task, then: TaskDigest) -> list[str]:
    now = digest_of(task, Secrets(None)).variables
    changed = [name for name in now if _differ(then.variables.get(name, ""), now[name])]
    chosen = task.environments.get(task.overrides.get("env", ""))
    # One that only an environment sets beats a flow's own value.
    by_environments = {name for each in task.environments.values() for name in each.variables}
    added = (now.keys() - then.variables.keys()) & set(chosen.variables if chosen else ())
    dropped = then.variables.keys() - now.keys()
    # With --var on one side only, the other side has the flow's own value.
    one_sided = {name: now[name] for name in task.given_variables.keys() - then.variables.keys()}
    one_sided |= {name: then.variables[name] for name in dropped}
    own = _flow_digests(task) if one_sided else {}
    unlike_own = {name for name, digest in one_sided.items() if _differ(digest, own.get(name, ""))}
    return changed + sorted(added | (dropped & by_environments) | unlike_own)


def _flow_digests(task: Task) -> dict[str, str]:
    """Of the values that its flow gives, where they do not rest on other variables."""
    from .flows import load_flow

    defaults = load_flow(task, task.flow_file).defaults if task.flow_file else {}
    return {name: _digest(fill(text, {}), Secrets(None)) for name, text in defaults.items() if not names_in(text)}


def _context_changes(then: RecordedContext, now: RecordedContext) -> Iterator[str]:
    for key, value in now.appearance.items():
        if then.appearance.get(key, value) != value:
            yield f"with the {key} {then.appearance[key]}, and the task asks for {value}"
    if then.headers is not None and now.headers is not None:
        yield from _table_changes(then.headers, now.headers, "the header `%s`", "`headers`")
    if then.has_storage_state not in (None, now.has_storage_state):
        yield "with a `storage_state`, and the task has none" if then.has_storage_state else "with no `storage_state`"
    elif then.storage is not None and now.storage is not None:
        yield from _table_changes(then.storage, now.storage, "%s", "`storage_state`")


def _table_changes(then: Mapping[str, str], now: Mapping[str, str], item: str, table: str) -> Iterator[str]:
    for name in sorted(then.keys() | now.keys()):
        if name not in now:
            yield f"with {item % name}, which {table} now lacks"
        elif name not in then:
            yield f"without {item % name}, which {table} now has"
        elif _differ(then[name], now[name]):
            yield f"with another value of {item % name} than {table} has now"


def _header(name: str, value: str, secrets: Secrets) -> str:
    if named := sorted(names_in(value)):
        return _digest(repr(named), secrets)  # which secrets it is made of, and not what they are
    is_credential = _SECRET_NAME.search(name) or _SCHEME.match(value) or any(map(looks_random, value.split()))
    return "" if is_credential else _digest(value, secrets)


def _storage(task: Task, secrets: Secrets) -> dict[str, str] | None:
    """Its settings, and whether it holds anything else. None if it cannot be read, as it need not be offline."""
    try:
        state = json.loads((task.folder / (task.context.storage_state or "")).read_bytes())
        items = [("cookie", each) for each in state.get("cookies", ())]
        items += [("key", each) for origin in state.get("origins", ()) for each in origin.get("localStorage", ())]
        kept = {"a login": ""} if any(origin.get("indexedDB") for origin in state.get("origins", ())) else {}
        for kind, item in items:
            name, value = item["name"], item["value"]
            if item.get("httpOnly") or _SECRET_NAME.search(name) or not is_preference(name, value):
                kept["a login"] = ""
            elif _SETTING.fullmatch(name) and _SETTING.fullmatch(value):
                kept[f"the {kind} `{name}`"] = _digest(value, secrets)
        return kept
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None


def _digest(text: str, secrets: Secrets) -> str:
    return screenshot_hash(text)[:16] if secrets.scrub(text) == text else ""


def _differ(then: str, now: str) -> bool:
    return bool(then and now and then != now)
