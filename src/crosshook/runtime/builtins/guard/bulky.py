"""The lines of an agent's ignore file that keep out what is merely bulky, and so say nothing of what is private."""

from __future__ import annotations

from crosshook.runtime.effects.shell.options import names
from crosshook.runtime.matching.generated import GENERATED

_NAMES = GENERATED | names(
    ".git .github .hg .svn .idea .vscode .vs .ds_store thumbs.db .yarn .pnp .pnpm-store .npm .bundle .eggs .nyc_output "
    ".nx .swc .vercel .netlify .wrangler .serverless .storybook .husky .ipynb_checkpoints .coverage .eslintcache "
    "jspm_packages site-packages __snapshots__ __generated__ generated gen env logs log public static assets images "
    "img fonts icons media locales i18n docs doc examples samples test tests __tests__ e2e fixtures migrations lib "
    "libs release debug site _site package-lock.json npm-shrinkwrap.json pnpm-lock.yaml go.sum license changelog.md "
    "next-env.d.ts"
)
_ENDINGS = names(
    "lock lockb map min.js min.css bundle.js chunk.js d.ts snap log tsbuildinfo pyc pyo pyd py[cod] class o a so dll "
    "dylib exe jar war wasm whl egg egg-info swp swo tmp cache png jpg jpeg gif svg ico webp avif bmp mp3 mp4 mov avi "
    "webm wav ogg woff woff2 ttf otf eot zip tar gz tgz bz2 xz 7z rar md mdx"
)


def is_bulky(line: str) -> bool:
    """So is `*`, which with `!` lines picks what to index."""
    steps = [step for step in line.strip().split("/") if step.strip("*")]
    if not steps:
        return True
    last = steps[-1].lower().rstrip("*")
    if last[:1] == "*" or last.endswith((".lock", ".lockb", ".log")):
        endings = last.partition(".")[2].strip("{}").split(",")
        if all(ending in _ENDINGS or ending.rpartition(".")[2] in _ENDINGS for ending in endings):
            return len(steps) == 1 or is_bulky("/".join(steps[:-1]))
    return steps[-1] in _NAMES or last in _NAMES
