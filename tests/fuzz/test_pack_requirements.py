from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from crosshook.config.pack_pins import Pin
from crosshook.reports.pack_requirements import requirements, shortfall
from crosshook.runtime.errors import CrosshookError

PIECES = [*"@/:.,-~ #?[]\\", "//", "..", "https://", "ssh://", "file://", "git", "host", "acme", "v1", "10", "rc", "é"]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=10).map("".join)


@given(TEXTS, TEXTS)
def test_any_requirement_is_read_or_refused_and_no_broken_seal_meets_one(text, source):
    pin = Pin({"name": "acme", "source": source, "rev": "v1", "seal": "0"}, "", Path())
    try:
        found = [each for each in requirements([text], [pin], Path()) if each.means(pin, Path())]
    except CrosshookError:
        return
    assert all(shortfall(each, pin) for each in found if each.rev or each.is_a_source)
