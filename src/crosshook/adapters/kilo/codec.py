"""Kilo Code sends events as opencode does."""

from crosshook.adapters.opencode.codec import native_event as native_event
