"""Where 0.1.0 kept these names."""

from crosshook.adapters.permission_forms import Entry, Rule, Site, Unsupported

__all__ = ["Entry", "Rule", "Site", "Unsupported"]
