"""Grades follow from records."""

import datetime

import pytest

import crosshook
from crosshook.runtime import grades

STAMP = {"basis": "live-run", "version": "1.0.0", "date": "2026-01-01", "reporter": "test"}
DEATHS = ("silence", "garbage", "crash", "timeout")
OPEN = {"fires": "yes", "allow": "proceeded", "deny": "blocked", **dict.fromkeys(DEATHS, "proceeded")}
SHUT = {**OPEN, **dict.fromkeys(DEATHS, "blocked")}


def watched(bare=OPEN, wired=SHUT, **more):
    return grades.witnessed_cell("claude_code", "pre_tool", {**STAMP, "bare": bare, "wired": wired, **more})


def read(basis, claims, agent="claude_code", event="pre_tool"):
    return grades.documented_cell(agent, event, {**STAMP, "basis": basis, "events": {event: claims}})


@pytest.mark.parametrize(
    ("change", "grade"),
    [
        ({}, "enforced"),
        *[({death: result}, "best-effort") for death in DEATHS for result in ("proceeded", "inconclusive")],
        *[({"deny": result}, "detect") for result in ("proceeded", "feedback", "inconclusive")],
        *[({left: result}, "best-effort") for left in ("child", "pool", "fork") for result in ("proceeded", "delayed")],
        ({"allow": "inconclusive"}, "detect"),
        ({"fires": "no"}, "none"),
    ],
)
def test_the_wired_grade_is_what_the_trials_showed(change, grade):
    assert watched(wired={**SHUT, **change}).wired == grade


def test_a_setting_makes_a_bare_hook_enforceable_only_if_it_covers_a_crash_and_a_timeout():
    setting = {"fires": "yes", "allow": "proceeded", "crash": "blocked", "timeout": "blocked"}
    assert watched().native == "best-effort"
    assert watched(with_setting=setting).native == "enforceable"
    assert watched(with_setting={**setting, "timeout": "proceeded"}).native == "best-effort"
    assert watched(with_setting={**setting, "allow": "inconclusive"}).native == "best-effort"


@pytest.mark.parametrize(
    ("basis", "grade"),
    [("vendor-source", "enforceable"), ("vendor-docs", "enforceable"), ("third-party", "best-effort")],
)
def test_a_claim_is_capped_by_its_basis(basis, grade):
    cell = read(basis, ["blocks", "stays-shut"])
    assert (cell.native, cell.wired) == (grade, grade)


def test_the_wired_grade_is_no_more_than_the_adapter_can_say():
    assert read("vendor-docs", ["blocks"], event="session_end").wired == "detect"
    assert read("vendor-docs", ["blocks", "can-stay-shut"], event="stop").wired == "best-effort"
    assert read("vendor-docs", ["blocks"], agent="zed").wired == "unadapted"
    assert not read("vendor-docs", ["blocks", "rewrites"], agent="goose").transforms


def test_a_record_is_stale_after_ninety_days():
    assert not watched().is_stale(datetime.date(2026, 4, 1))
    assert watched().is_stale(datetime.date(2026, 4, 2))


def test_the_public_functions():
    assert crosshook.enforcement_level("claude_code", "pre_tool") == "enforced"
    assert crosshook.can_block("claude_code", "stop") and not crosshook.can_block("claude_code", "post_tool")
    assert crosshook.can_transform("gemini_cli", "pre_tool") and not crosshook.can_transform("qwen_code", "pre_tool")
    assert crosshook.enforcement_level("zed", "pre_tool") == crosshook.enforcement_level("goose", "unknown") == "none"
    with pytest.raises(ValueError, match='Did you mean "pre_tool"'):
        crosshook.can_block("claude_code", "pretool")
    with pytest.raises(ValueError, match='Did you mean "claude_code"'):
        crosshook.can_block("claude", "pre_tool")
