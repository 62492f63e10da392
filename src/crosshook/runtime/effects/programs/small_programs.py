"""What the scripts of sed and awk write and run."""

from __future__ import annotations

from crosshook.runtime.effects.programs import program
from crosshook.runtime.effects.shell.options import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from crosshook.runtime.effects.shell.model import SimpleCommand

RUN, UNSEEN = "run", "unseen"  # beside the actions on files: a line for a shell, and what only running would tell
_BEFORE_A_REGEX = ("", "(", ",", "~", "!", "{", "}", ";", "&", "|", "=", "\n")


def deeds(command: SimpleCommand) -> list[tuple[str, str]]:
    """Pairs of action and argument."""
    name = program(command.name)
    if name in ("sed", "gsed"):
        script = sed_script(command)
        actions = {"w": "overwrite", "W": "overwrite", "r": "read", "R": "read", "e": RUN}
        found = [(actions[letter], text) for letter, text in sed_commands(script or "") if letter in actions]
        found += [(UNSEEN, "")] * Options(command.args, "-e").has("-f", "--file")
        return [(action if text else UNSEEN, text) for action, text in found]
    if name not in ("awk", "gawk"):
        return []
    options = Options(command.args, "-F -v -f -i -e -E -l --file --source --assign --include --load")
    values = dict(each.partition("=")[::2] for each in (*options.values("-v", "--assign"), *options.operands[1:]))
    is_elsewhere = options.has("-f", "--file", "-E", "-l", "--load")
    scripts = options.values("-e", "--source") or ([] if is_elsewhere else options.operands[:1])
    return [*(deed for script in scripts for deed in _awk_deeds(script, values)), *[(UNSEEN, "")] * is_elsewhere]


def sed_script(command: SimpleCommand) -> str | None:
    """None if it is in a file. Perl's one-liners substitute in the same words."""
    # The letters after -i are a backup suffix, and BSD sed takes an empty one as an argument of its own.
    args = ["-i" if arg.startswith("-i.") else arg for arg in command.args if arg]
    options = Options(args, "-e -E -I -M" if command.name == "perl" else "-e -f -l --expression --file")
    scripts = options.values("-e", "-E", "--expression")
    return None if options.has("-f", "--file") and not scripts else "\n".join(scripts or options.operands[:1])


def sed_commands(script: str) -> Iterator[tuple[str, str]]:
    """Those that take a text, each with its letter. For `s` that is the replacement, and its flags follow."""
    position = 0
    while position < len(script):
        letter = script[position]
        position += 1
        if letter == "/":
            position = _pattern_end(script, position, "/")
        elif letter == "\\":
            position = _pattern_end(script, position + 1, script[position : position + 1])
        elif letter in "sy":
            delimiter = script[position : position + 1]
            start = (
                _pattern_end(script, position + 1, delimiter)
                if letter == "s"
                else _field(script, position + 1, delimiter)[1]
            )
            replacement, position = _field(script, start, delimiter)
            yield "s", replacement.replace("\\" + delimiter, delimiter)
            while script[position : position + 1].isalnum() and script[position] != "w":
                yield from [("e", "")] * (script[position] == "e")
                position += 1
        elif letter in "aic":
            text, position = _field(script, position, "\n")
            yield letter, text.lstrip(" ").removeprefix("\\").removeprefix("\n").replace("\\\n", "\n")
        elif letter in "wWrRe#":
            text = script[position:].partition("\n")[0]
            position += len(text)
            yield letter, text.strip()
        elif letter in ":btT":  # a label
            position += len(script[position : position + 256].replace(";", "\n").partition("\n")[0])


def _pattern_end(script: str, start: int, delimiter: str) -> int:
    """The position after it. Within brackets, the delimiter is a plain character."""
    while start < len(script) and script[start] != delimiter:
        closing = (
            script.find("]", start + 2 + script.startswith("[^", start), start + 256) if script[start] == "[" else -1
        )
        start = closing + 1 if closing > 0 else start + 1 + (script[start] == "\\")
    return start + 1


def _field(script: str, start: int, delimiter: str) -> tuple[str, int]:
    """The text up to an unescaped delimiter, and the position after that."""
    end = start
    while end < len(script) and script[end] != delimiter:
        end += 2 if script[end] == "\\" else 1
    return script[start:end], end + 1


def _awk_deeds(script: str, values: dict[str, str]) -> Iterator[tuple[str, str]]:
    """A `>` is a redirection only in a print statement, outside its parentheses."""
    tokens, printing, depth = _awk_tokens(script.replace("\\\n", "")), False, 0
    values |= {
        name: value[1:] for name, sign, value in zip(tokens, tokens[1:], tokens[2:]) if sign == "=" and value[0] == '"'
    }

    def text_at(at: int) -> str | None:
        token, following = (*tokens[at : at + 2], "", "")[:2]
        is_whole = following in ("", ";", "}", "\n", ")", "|")
        return None if not is_whole else token[1:] if token.startswith('"') else values.get(token)

    for at, token in enumerate(tokens):
        printing, depth = (
            (True, 0) if token in ("print", "printf") else (printing, depth + (token == "(") - (token == ")"))
        )
        printing = (printing and token not in (";", "}", "\n")) or (printing and tokens[at - 1] == ",")
        action, text = "", None
        if printing and depth == 0 and token in (">", ">>"):
            action, text = "overwrite" if token == ">" else "edit", text_at(at + 1 + (tokens[at + 1 : at + 2] == ["("]))
        elif token == "|":
            action, text = RUN, text_at(at - 1 if "getline" in tokens[at + 1 : at + 3] else at + 1)
        elif token == "<" and "getline" in tokens[max(at - 2, 0) : at]:
            action, text = "read", text_at(at + 1) or ""
        elif token in ("system", "@"):  # what `system` is given is followed as any one-liner's is
            action = UNSEEN
        if action and not (text or "").startswith("/dev/std"):
            yield (UNSEEN, "") if text is None else (action, text)


def _awk_tokens(script: str) -> list[str]:
    """A string keeps its opening quote. Regular expressions, comments and blanks are left out."""
    tokens: list[str] = []
    at = 0
    while at < len(script):
        char, end = script[at], at + 1
        if char == '"':
            text, end = _field(script, end, '"')
            tokens.append('"' + text.replace('\\"', '"'))
        elif char == "/" and "".join(tokens[-1:]) in (*_BEFORE_A_REGEX, "&&", "||", "print"):
            end = _pattern_end(script, end, "/")
            tokens.append("/re/")
        elif char == "#":
            end += len(script[end:].partition("\n")[0])
        elif char == "\\":
            end += 1 + script.startswith("\r\n", end)
        elif char not in " \t\r":
            while (char.isalnum() or char == "_") and script[end : end + 1].replace("_", "a").isalnum():
                end += 1
            end += script[at : at + 2] in (">>", "||", "&&", ">=", "<=", "==")
            tokens.append(script[at:end])
        at = end
    return tokens
