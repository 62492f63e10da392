"""The folders in which package managers keep what they fetch. None of them is on anyone's PATH."""

import os

# A program, and its folders. "" stands for the many that share one.
CACHES = {
    "": ("~/.cache",),
    "npm": ("~/.npm",),
    "pnpm": ("~/.local/share/pnpm/store", "~/.local/state/pnpm"),
    "yarn": ("~/.yarn/berry",),
    "bun": ("~/.bun/install/cache",),
    "cargo": ("~/.cargo/registry", "~/.cargo/git"),
    "go": ("~/go/pkg",),
    "gradle": ("~/.gradle/caches", "~/.gradle/daemon", "~/.gradle/native", "~/.gradle/wrapper", "~/.gradle/.tmp"),
}
ON_MACOS = ("~/Library/Caches", "~/Library/pnpm/store")
# A variable, and the folder that it moves.
MOVED_BY = {
    "XDG_CACHE_HOME": "~/.cache",
    "XDG_DATA_HOME": "~/.local/share",
    "XDG_STATE_HOME": "~/.local/state",
    "npm_config_cache": "~/.npm",
    "NPM_CONFIG_CACHE": "~/.npm",
    "PNPM_HOME": "~/.local/share/pnpm",
    "BUN_INSTALL": "~/.bun",
    "CARGO_HOME": "~/.cargo",
    "GOPATH": "~/go",
    "GRADLE_USER_HOME": "~/.gradle",
}
NAMED_BY = ("UV_CACHE_DIR", "PIP_CACHE_DIR", "POETRY_CACHE_DIR", "YARN_CACHE_FOLDER", "GOCACHE", "GOMODCACHE")


def in_use() -> list[str]:
    """Those of the programs on PATH. They may not exist yet."""
    on_path = os.get_exec_path()
    return [
        folder
        for program, folders in CACHES.items()
        if not program or any(os.access(os.path.join(place, program), os.X_OK) for place in on_path)
        for folder in folders
    ]
