"""The files that a shell command writes. Every shell call loads this module, so it only decides whether to look."""

from __future__ import annotations

from crosshook.runtime.matching.spelling import WINDOWS
from crosshook.runtime.values import FileChange

# Programs that change files without a redirection, and those that can spell such a program's name.
# Importing `programs` here would slow every call, so a test holds this list to its tables.
_TELLING = (
    "apply apply_patch applypatch checkout cp curl dd del-cli ditto ed ex grm gsed install ln mv nano nvim patch perl "
    "prettier rclone restore rimraf rm rsync ruby scp sd sed shred sponge tee touch truncate unlink vi vim wget "
    "aws gcloud gsutil json.tool -delete kubectl k oc rmdir awk gawk mawk nawk jq yq base64 sort printf "
    "powershell pwsh cmd remove-item set-content add-content clear-content new-item copy-item move-item rename-item "
    "find go openssl pg_dump less cc gcc g++ clang clang++ rustc pandoc tree shuf gpg eslint time strace pip-compile "
    "stylelint biome gofmt clang-format ruff black isort rustfmt "
    "crosshook uniq xxd iconv pygmentize archive export-csv export-clixml start-transcript "
    "out-file invoke-webrequest invoke-restmethod iwr irm rd del erase robocopy reg srm"
)
_HARMLESS_REDIRECTS = ("2>&1", ">&2", ">/dev/null", "> /dev/null")
_SEPARATORS = bytes.maketrans(b";&|()/=<", b"        ")


def shell_changes(command: str, cwd: str | None, shell: str | None = None) -> tuple[list[FileChange], str | None]:
    """The files that `command` writes, deletes or renames, and all the text it is about to write. Never raises.

    A path or a text that depends on an unset variable or a program's output holds `$name` or `$(...)` as written.
    When the command cannot be parsed, the text includes all of it.
    """
    if plainly_writes_nothing(command, cwd, shell):
        return [], None
    from crosshook.runtime.effects.changes import changes_of

    return changes_of(command, cwd, shell)


def plainly_writes_nothing(command: str, cwd: str | None, shell: str | None) -> bool:
    """Whether that can be seen with no parser."""
    is_sh = shell == "bash" or (shell is None and not WINDOWS and ":" not in (cwd or "")[:2])
    if not is_sh or len(command) > 2000:
        return False
    text = command + " "
    for redirect in _HARMLESS_REDIRECTS:
        text = text.replace(redirect + " ", " ")
    if any(character in text for character in ">$`\\{(\0\r"):
        return False
    if "'" in text or '"' in text:
        # One kind of quote, in pairs and with no comment or heredoc to hide one, is surely balanced.
        quote, other = ("'", '"') if "'" in text else ('"', "'")
        if other in text or text.count(quote) % 2 or "#" in text or "<<" in text:
            return False
        text = text.replace(quote, "")
    words = text.encode("ascii", "replace").translate(_SEPARATORS).decode().lower().replace(".exe", "").split()
    if words[1:2] == ["install"] and words[0] in ("npm", "pnpm", "yarn", "pip"):
        del words[1]
    has_output = any(word.startswith(("--ou", "--log", "--junit", "--re", "--base")) for word in words)
    return not has_output and set(words).isdisjoint(_TELLING.split())
