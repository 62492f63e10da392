"""Seeded lines of bash, with branches, failures, loops, quoting and odd line ends."""

import shlex

_VALUES = ["a", "b", "gone", "a/b", "f1", "f2", "ok", "run", "no", "''", "'p q'", "$(say)", "$(mute)", '"$y"', "$x$y"]
_VALUES += ["$U", '"${U:-a}"', "$(echo b)", "$(flip && echo a || echo b)", '"$x z"']
WORDS = (
    r"""
one · 'c; d' · "e | f" · g\;h · "it's" · '$(no)' · "\$(no)" · i#j · '' · $x · "$x" · ${y} · "$y" · $U · "$U" · ${U:-d}
${x:-d} · ${x:+w} · ${U:+w} · "${x:-p q}" · ${x:-"p q"} · $(say) · $(mute) · "$(say)" · `say` · $1 · "$@" · $* · "$*"
"${l[@]}" · ${l[1]} · ${l[$i]} · ${x%/*} · ${x#a} · {m,n} · $((1+2)) · $'t\tu' · "$(ok in)" · ${x:0:1} · "${@:2}"
$[1<<2] · <(ok sub) · $#
""".strip()
    .replace("\n", " · ")
    .split(" · ")
)
_FOLDERS = ["a", "b", "a/b", "gone", "made", "$x", '"$x"', "-", '"$U"', "f1"]
_FILES = ["f1", "f2", "new", "a/f1", "b/new", "$x", '"$y"', '"new$x"']
_PROGRAMS = ["ok", "run", "no", "flip", "ok", "run", "$x", "$U run", "${U:+echo} ok", '"$y"', "f", "g"]
_STATE = """
x={value}
y={value}
x={value} y=$x
x+=b
export x={value}
export y
local x={value}
local y
unset x
: ${{x:={value}}}
l=({value} {value})
l+=({value})
l[1]={value}
i=1
((i++))
set -- {value} {value}
shift
set -e
set +e
read x y <<< {value}
IFS=/ read -r x y <<< a/b
read -a l <<< 'a b'
mapfile -t l < <(echo a; echo b)
printf -v x %s {value}
cd {folder}
cd {folder}
cd {folder} 2>&-
cd a/b/..
pushd {folder}
popd
mkdir made
mkdir -p made/deep
rm -f a/b/f2; rmdir a/b
mv b c
[ -n "$x" ]
[ -z "$y" ]
[ "$x" = a ]
[[ -d $x ]]
[ -d gone ]
[[ $x == a* && -n $y ]]
true
false
break
continue
return
return 1
exit 1
echo {word} > {file}
ok >> {file}
rm -f {file} {file}
rm -f f*
cp f1 {file}
mv f2 {file}
touch {file}
echo one | tee {file}
sed -i s/one/three/ {file}
sed -n 'w new' f1
awk '{{print > "new"}}' f1
sort -o {file} f1
uniq f1 {file}
find a -name 'f*' -delete
find . -name f1 -fprint new
find . -name f2 | xargs rm
echo {value} {value} | xargs -n1 run
echo {value} | xargs -I@ run @ x@
printf '%s\\n' a 'b c' | xargs -L1 run
mute | xargs run
x={value} run $x
x={value} f
env y={value} sh -c 'run $y'
""".strip().split("\n")
_SHAPES = """
@; @
@; @; @
@⏎@⏎@
@ && @
@ || @
@ && @ || @; @
! @ && @
{ @; } | { @; }
( @ ); @
{ @; } && @
{ @; } >&2; @
{ @; } < gone; @
{ @; } & wait; @
@ # it's; no⏎@
if @; then @; fi; @
if @; then @; else @; fi; @
if flip; then @; elif @; then @; else @; fi; @
case $x in a) @;; b|f1) @;& ok) @;; esac; @
case "$y" in a*) @;;& *) @;; esac; @
for x in a b gone; do @; done; @
for y in $x $(mute) $(say); do @; done; @
for x in */; do @; done; @
for ((n=0; n<2; n++)); do ( @ ); done; @
while flip; do @; done; @
until ! flip; do @; done; @
while read x y; do @; done <<< $'a b\\nok run'; @
printf 'a\\nb\\n' | while IFS= read -r x; do @; done
f() { @; }; f a b; @
g() { local x=b; @; }; g || @; @
x=$(@); @
run "$(@)"; @
eval %; @
bash -c % sh a b; @
bash -ec %; @
sh +e -c %
echo % | bash; @
echo % > s.sh; echo % >> s.sh; bash s.sh; @
if flip; then echo % > s.sh; else echo % > s.sh; fi; . ./s.sh; @
tee s.sh <<'END'⏎#!/usr/bin/env -S bash -e⏎@⏎END⏎chmod +x s.sh; ./s.sh
trap % EXIT; @
cat <<END⏎$(ok here) $x⏎END⏎@
""".strip().split("\n")


def line(rng):
    text = f"{_script(rng, 0, set())}; run $x $y"
    return roughened(text, rng) if rng.random() < 0.25 and "until" not in text else text  # which might never end


def _script(rng, depth, used):
    """`used` keeps a function, or a script, from running itself without end."""
    if depth > 2 or rng.random() < depth * 0.3:
        return _simple(rng, used)
    shape = rng.choice([each for each in _SHAPES if _once(each) not in used])
    used = used | {_once(shape)} - {""}
    pieces = {
        "@": lambda: _part(rng, depth, used),
        "%": lambda: shlex.quote(_script(rng, depth + 1, used)),
        "⏎": "\n".__str__,
    }
    return "".join(pieces[char]() if char in pieces else char for char in shape)


def _once(shape):
    return next((mark for mark in ("s.sh", "()", "n<2", "END", "trap") if mark in shape), "")


def _part(rng, depth, used):
    inner = _script(rng, depth + 1, used)
    return f"{{ {inner}\n}}" if "END" in inner or "#" in inner else inner


def _simple(rng, used):
    if rng.random() < 0.45:
        programs = _PROGRAMS[:-2] if "()" in used else _PROGRAMS
        return " ".join([rng.choice(programs), *rng.choices(WORDS, k=rng.randrange(3))])
    text = rng.choice([each for each in _STATE if "()" not in used or not each.endswith(" f")])
    for name, options in (("value", _VALUES), ("folder", _FOLDERS), ("file", _FILES), ("word", WORDS)):
        while f"{{{name}}}" in text:
            text = text.replace(f"{{{name}}}", rng.choice(options).replace("{", "{{").replace("}", "}}"), 1)
    return text.replace("{{", "{").replace("}}", "}")


def roughened(text, rng):
    """With Windows line ends, or with a line continued anywhere."""
    if rng.random() < 0.3:
        return text.replace("; ", "\n", rng.randrange(3)).replace("\n", "\r\n", rng.randrange(1, 4))
    at = rng.choice([at for at in range(len(text)) if "/" not in text[at : at + 2]])  # no path may start at the root
    return text[:at] + rng.choice(["\\\n", "\\\n", "\\\r\n"]) + text[at:]


# None has a slash, so that no spoiling makes a path that leads out of the scratch folder.
_PLAIN_WORDS = ["a", "-b", "'c; run'", '"d | run"', "e\\;run", '"x$"', "$n", '"$n"', "${n}", "{f,g}", "2>&1", "f*"]
_ODD = [
    *["\\", "\r", "\n", "#", "$", "`", "(", ")", "'", '"', ";", "&", "|", "<", ">", "{", "}", "!", "="],
    "\\\n",
    "\\\r\n",
    "$(run)",
    "$[1<<2]",
    "<<E",
    "\nrun\n",
    "; run",
    "$\\\n",
]
_PLAIN_SHAPES = [
    "@",
    "@; @",
    "@ && @",
    "@ | @",
    "( @ ) || @",
    "@ # note\n@",
    "if @; then @; fi",
    "for n in 1 'a b'; do @; done",
]
_PLAIN_SHAPES += ["ok <<E\ntext\nE\n@", "ok <<'E'\nrun $(run)\nE\n@", "for n in ok say; do $n; done", "ok a \\\n b; @"]


def nearly_plain(rng):
    """Made of `ok` and `say`, and then perhaps spoilt."""

    def command():
        return " ".join([rng.choice(["ok", "say"]), *rng.choices(_PLAIN_WORDS, k=rng.randrange(3))])

    text = "".join(command() if char == "@" else char for char in rng.choice(_PLAIN_SHAPES))
    for _ in range(rng.randrange(4)):
        at = rng.randrange(len(text) + 1)
        text = text[:at] + rng.choice(_ODD) + text[at:]
    return text
