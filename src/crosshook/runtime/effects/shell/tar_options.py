"""tar's options, for what it runs and for what it packs and unpacks."""

from __future__ import annotations

RUNS = "-F -I --info-script --new-volume-script --use-compress-program --to-command"
# Not -H or -L, which take no value in BSD's.
VALUED = (
    f"{RUNS} -b -C -f -g -K -N -T -V -X --after-date --blocking-factor --checkpoint-action --directory --exclude "
    "--exclude-from --exclude-ignore --exclude-ignore-recursive --exclude-tag --exclude-tag-all --exclude-tag-under "
    "--file --files-from --format --group --group-map --hole-detection --index-file --label --level "
    "--listed-incremental --mode --mtime --newer --newer-mtime --no-quote-chars --owner --owner-map --pax-option "
    "--quote-chars --quoting-style --record-size --rmt-command --rsh-command --sort --sparse-version "
    "--starting-file --strip-components --suffix --tape-length --transform --volno-file --warning --xattrs-exclude "
    "--xattrs-include --xform"
)


def with_dashes(args: list[str]) -> list[str]:
    """The first may be a cluster of options with no dash, whose values follow in its order."""
    if not args or args[0].startswith("-"):
        return args
    found, rest, valued = [], iter(args[1:]), VALUED.split()
    for option in (f"-{letter}" for letter in args[0]):
        found += [option, next(rest, "")] if option in valued else [option]
    return [*found, *rest]
