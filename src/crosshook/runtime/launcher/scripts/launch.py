# Written by `crosshook sync`; README.md in this folder says how to check it.
# ruff: noqa
# ruff: noqa: PGH004
# flake8: noqa
# isort: skip_file
# pylint: skip-file
# mypy: ignore-errors
# fmt: off
# Starts crosshook.py from the code that an earlier call compiled. Any Python can read this far.
# It is compiled anew for each call, so it is kept short.
import gc
gc.set_threshold(20000)  # a usual call then ends before the first collection
import marshal, os, sys

if sys.version_info < (3, 9):
    sys.exit(1)
runtime = os.path.join(sys.path[0], "crosshook.py")
stamp = [runtime, sys.hexversion]
for each in os.scandir(sys.path[0]):
    if each.name.startswith(("runtime-", "crosshook.py")):
        found = each.stat()
        stamp += found.st_size, found.st_mtime_ns, found.st_ctime_ns
user = getattr(os, "getuid", int)()
name = "%x" % (int.from_bytes(os.fsencode(runtime + sys.version), "big") % 0x1A2B3C4D5E6F708192A3B4D)
home = os.environ.get("XDG_CACHE_HOME", "")
home = home if os.path.isabs(home) else os.path.expanduser("~/.cache")
home = home if os.path.isabs(home) else os.devnull  # no home folder: ~ would be a folder in the repo
cache = os.path.join(os.environ.get("CROSSHOOK_CODE") or os.path.join(home, "crosshook", "code"), name)
if not os.access(cache, os.W_OK):
    try:
        os.makedirs(cache, 0o700, True)
        os.utime(cache)
    except OSError:  # a read-only home
        cache = os.path.join(os.environ.get("TMPDIR") or os.environ.get("TEMP") or "/tmp", "crosshook-%s" % user, name)
try:
    with open(os.path.join(cache, "start"), "rb", 0) as file:
        assert os.fstat(file.fileno()).st_uid == user
        kept, loader, warm = marshal.loads(file.read())
    assert kept == stamp
except Exception:
    with open(runtime, "rb") as file:
        source = file.read()
    if b"\n<<<<<<< " in source:
        print("crosshook-why:crosshook.py has a merge conflict. Run crosshook sync.")
        sys.exit(1)
    loader, warm = compile(source, runtime, "exec", optimize=2), None
exec(loader)
Runtime(runtime, cache, stamp).launch(loader, warm)
