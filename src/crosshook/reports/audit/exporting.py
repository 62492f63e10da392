"""Sends the log to an OpenTelemetry receiver, from where the last export stopped."""

import dataclasses
import itertools
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crosshook import __version__
from crosshook.editing import locked
from crosshook.reports.audit.reading import Log, Position
from crosshook.reports.audit.spans import Span, Spanner
from crosshook.runtime.errors import CrosshookError

VERSION = 1
BATCH = 500


@dataclass
class Export:
    """`complete` is false when the receiver did not take a batch. What it did not take is sent next time."""

    spans: int = 0
    complete: bool = True
    torn: int = 0


def export(whole: Log, *, from_start: bool = False, dry_run: bool = False) -> Export:
    """The standard OTEL_* variables say where to, with which headers, and under which service name."""
    sender = _Sender()
    folder = whole.folder
    result = Export()
    if not folder.is_dir():
        return result
    with locked(folder):
        bookmark = folder / "export.json"
        position, spanner = (Position(), Spanner()) if from_start else _resumed(bookmark)
        log = whole.starting_at(position)
        for spans in _batches(log, spanner):
            if not (dry_run or sender.send(spans)):
                result.complete = False
                break
            result.spans += len(spans)
            if not dry_run:
                _save(bookmark, {"version": VERSION, "position": log.position, **dataclasses.asdict(spanner)})
    result.torn = log.torn
    return result


def _batches(log: Log, spanner: Spanner) -> Iterator[list[Span]]:
    """When a batch is given, `log` and `spanner` stand exactly at its end."""
    spans: list[Span] = []
    for record in log.records(growing=True):
        spans += spanner.add(record, str(tuple(log.position)))
        if len(spans) >= BATCH:
            yield spans
            spans = []
    yield spans + spanner.finish()


def _resumed(bookmark: Path) -> tuple[Position, Spanner]:
    try:
        saved = json.loads(bookmark.read_bytes())
        if saved.pop("version") == VERSION:
            return Position(*saved.pop("position")), Spanner(**saved)
    except FileNotFoundError:
        return Position(), Spanner()
    except (ValueError, LookupError, TypeError, AttributeError):
        pass
    raise CrosshookError(f"{bookmark} is damaged, or from a newer crosshook. To send everything again: --from-start")


def _save(bookmark: Path, state: dict[str, Any]) -> None:
    draft = bookmark.with_suffix(".new")
    draft.touch(0o600)
    draft.write_text(json.dumps(state), "ascii")
    draft.replace(bookmark)


class _Sender:
    def __init__(self) -> None:
        try:
            from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
            from opentelemetry.sdk.resources import Resource
        except ImportError:
            raise CrosshookError("export needs the otel extra. In the checkout, run: pip install '.[otel]'") from None
        environment = os.environ
        exporters = (environment.get("OTEL_TRACES_EXPORTER") or "otlp").lower().replace(",", " ").split()
        if environment.get("OTEL_SDK_DISABLED", "").lower() == "true" or "otlp" not in exporters:
            raise CrosshookError("OTEL_SDK_DISABLED or OTEL_TRACES_EXPORTER turns export off. Nothing was sent.")
        protocol = environment.get("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL") or environment.get(
            "OTEL_EXPORTER_OTLP_PROTOCOL"
        )
        if protocol not in (None, "", "http/protobuf"):
            raise CrosshookError(f'export speaks http/protobuf, and the OTEL variables ask for "{protocol}"')
        named = environment.get("OTEL_SERVICE_NAME") or "service.name=" in environment.get(
            "OTEL_RESOURCE_ATTRIBUTES", ""
        )
        self._resource = Resource.create({} if named else {"service.name": "crosshook"})
        self._exporter = OTLPSpanExporter()

    def send(self, spans: list[Span]) -> bool:
        from opentelemetry.sdk.trace.export import SpanExportResult

        remaining = iter(spans)
        while part := [self._readable(span) for span in itertools.islice(remaining, 2 * BATCH)]:
            try:
                if self._exporter.export(part) != SpanExportResult.SUCCESS:
                    return False
            except OSError:  # older exporters let a refused connection through
                return False
        return True

    def _readable(self, span: Span) -> Any:
        from opentelemetry.sdk.trace import ReadableSpan
        from opentelemetry.sdk.util.instrumentation import InstrumentationScope
        from opentelemetry.trace import SpanContext, Status, StatusCode, TraceFlags

        def context(span_id: int) -> SpanContext:
            return SpanContext(span.trace_id, span_id, False, TraceFlags(TraceFlags.SAMPLED))

        return ReadableSpan(
            span.name,
            context(span.span_id),
            context(span.parent_id) if span.parent_id else None,
            self._resource,
            span.attributes,
            status=Status(StatusCode.ERROR, span.error) if span.error else Status(),
            start_time=span.start,
            end_time=span.end,
            instrumentation_scope=InstrumentationScope("crosshook", __version__),
        )
