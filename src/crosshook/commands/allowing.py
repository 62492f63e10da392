"""`crosshook allow`. Only a person grants."""

import os
from pathlib import Path

from crosshook.config.tables import length_of_time
from crosshook.runtime.builtins.log import record_grant
from crosshook.runtime.engine.ancestry import ancestors
from crosshook.runtime.engine.hooklist import NESTED
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.store import answers
from crosshook.runtime.store.records import Grant

_MAX_SECONDS = 366 * 86400


def allow(stop_id: str, seconds: float | None = 0, *, at_a_terminal: bool, dry_run: bool = False) -> Grant:
    """For one call; with `seconds`, for that long; with None, until it is revoked."""
    stop_id = checked_id(stop_id)
    above = {pid for pid, _ in ancestors()}
    at = answers.folder_that_stopped(stop_id)
    from_the_agent = NESTED in os.environ or any(stop["process"] in above for stop in answers.latest_stops(stop_id, at))
    if not dry_run and (from_the_agent or not at_a_terminal):
        raise CrosshookError("only a person can allow a call. Run this yourself, in a terminal outside the agent")
    try:
        given = answers.grant(stop_id, "command", seconds, keep=not dry_run, at=at)
    except answers.NotGranted as error:
        raise CrosshookError(str(error)) from None
    if not dry_run:
        record_grant(given, "granted")
    return given


def grants(repo: str | Path | None = None) -> list[Grant]:
    """Those that would let a call through now, in that repo or in any."""
    by_id = {each["id"]: each for at in answers.every_folder() for each in answers.grants(at)}
    return [each for each in by_id.values() if repo is None or Path(each["root"]) == Path(repo).resolve()]


def revoke(stop_id: str, *, dry_run: bool = False) -> Grant:
    stop_id = checked_id(stop_id)
    given = next((each for each in grants() if each["id"] == stop_id), None)
    if given is None:
        raise CrosshookError(f'nothing is allowed under the id "{stop_id}". See: crosshook allow --list')
    if not dry_run:
        answers.revoke(stop_id)
        record_grant(given, "revoked")
    return given


def seconds_in(text: str) -> float:
    seconds = length_of_time(text) or 0
    if not 0 < seconds <= _MAX_SECONDS:
        raise CrosshookError(f'"{text}" is no length of time up to a year. Give one such as 30m, 1h or 2d')
    return seconds


def checked_id(word: str) -> str:
    stop_id = word.strip().strip("`'\".").lower()
    if not answers.is_id(stop_id):
        raise CrosshookError(f'"{word}" is no id: that is {answers.ID_LENGTH} characters. See: crosshook why')
    return stop_id
