# Written by `crosshook sync`; README.md in this folder says how to check it.
# shellcheck shell=sh disable=all
# An entry sources this in a subshell. It exits 75 or 76 once a reply is printed, meaning exit 0 or 2.
# The entry takes anything else for a failure, and a gate then gives its refusal.
[ -z "${ZSH_VERSION-}" ] || emulate sh
set +eu
# The arguments: folder, agent, event, hook list, refusal. A project's entry has moved to the root, and gives:
# agent, event, the folder that it came from, refusal.
case $1 in
    */*) ;;
    *) cd -P .; ch_root=${PWD%/}; cd "$3/" 2>/dev/null; set -- "$ch_root/.crosshook" "$1" "$2" hooks "$4" ;;
esac
ch_folder=$1 ch_agent=$2 ch_event=$3 ch_list=$4 ch_refusal=$5

# -E: the environment may name the agent's repo as a place to import from.
# -S: the launcher sets up site-packages itself, if there is a script to run. -B: no bytecode in the repo.
ch_launch() {
    ch_said=$("$1" -BES "$ch_folder/launch.py" "$ch_agent" "$ch_event" "$ch_list") || return
    case $ch_said in *crosshook-reply-*) ch_said=${ch_said#*crosshook-reply-} ;; *) return ;; esac
    case $ch_said in
        0:) exit 75 ;;
        0:*) printf '%s\n' "${ch_said#0:}"; exit 75 ;;
        2:*) printf '%s' "${ch_said#2:}"; exit 76 ;;
    esac
}

# With no developer tools, Apple's python3 only opens a window that offers them.
ch_is_a_stub() {
    [ -x "${1%/*}/xcode-select" ] && [ ! -d /Library/Developer/CommandLineTools/usr/bin ] &&
        [ ! -d /Applications/Xcode.app ] && ! "${1%/*}/xcode-select" -p </dev/null >/dev/null 2>&1
}

# Prints where it really is if it will do, and else what is wrong with it.
ch_examine() {
    "$1" -ESc 'import sys; sys.path.pop(0)
if sys.version_info < (3, 9): print("is version %d.%d" % sys.version_info[:2]); sys.exit(1)
try: import json
except ImportError: print("is only a part of Python"); sys.exit(1)
print(sys.executable)' </dev/null 2>/dev/null
}

ch_python=python3 ch_first= ch_said=
IFS=:
for ch_place in $PATH; do
    case $ch_place in /*) [ -x "$ch_place/python3" ] && ch_first=$ch_place/python3 && break ;; esac
done
# A link to the Python that served in place of that one, for this repo.
ch_kept=${CROSSHOOK_CODE:-${XDG_CACHE_HOME:-${HOME:-/dev/null}/.cache}/crosshook/code}/python$ch_folder$ch_first
case $ch_kept in /*) ;; *) ch_kept=/dev/null ;; esac
unset CROSSHOOK_FOUND_PYTHON
if [ "$OS" = Windows_NT ]; then
    # There python3 is often the Store's stub, which runs nothing, and a link would be a copy.
    if command -v py >/dev/null; then ch_python=py; elif command -v python >/dev/null; then ch_python=python; fi
    ch_kept=/dev/null ch_first=
elif [ -x "$ch_kept/python3" ]; then
    ch_python=$ch_kept/python3
    export CROSSHOOK_FOUND_PYTHON="$ch_kept"
elif [ -n "$ch_first" ] && ch_is_a_stub "$ch_first"; then
    ch_python=false
fi
ch_launch "$ch_python"

# No reply came. If that Python will not do, the payload is still unread, and another may.
if ! ch_found=$(ch_examine "$ch_python") || [ -z "$ch_found" ]; then
    if [ "$OS" = Windows_NT ]; then ch_install="winget install Python.Python.3.13"
    elif [ "$ch_python" = false ]; then ch_install="xcode-select --install"
    elif [ -d /System/Library/CoreServices ]; then ch_install="brew install python"
    elif [ "${ch_found#is version}" != "$ch_found" ]; then ch_install="uv python install"
    elif [ -x /usr/bin/apt-get ]; then ch_install="sudo apt-get install python3"
    elif [ -x /usr/bin/dnf ]; then ch_install="sudo dnf install python3"
    elif [ -x /usr/bin/zypper ]; then ch_install="sudo zypper install python3"
    elif [ -x /usr/bin/pacman ]; then ch_install="sudo pacman -S python"
    elif [ -x /sbin/apk ]; then ch_install="apk add python3"
    else ch_install="uv python install"
    fi
    case $ch_found in "is "*) ;; *) ch_found="is missing or does not start" ;; esac
    ch_said="crosshook-why:Here python3 $ch_found, and the hooks need Python 3.9 or later. To get it: $ch_install."
    set +f
    ch_brew=${HOMEBREW_PREFIX:+$HOMEBREW_PREFIX/bin}
    for ch_place in $PATH "$HOME/.local/bin" ${ch_brew:-/opt/homebrew/bin:/usr/local/bin:/home/linuxbrew/.linuxbrew/bin} \
        "${UV_PYTHON_INSTALL_DIR:-${XDG_DATA_HOME:-$HOME/.local/share}/uv/python}"/*/bin \
        "${PYENV_ROOT:-$HOME/.pyenv}"/versions/*/bin "${LOCALAPPDATA:-/dev/null}"/Programs/Python/Python3* \
        "${APPDATA:-/dev/null}"/uv/python/*; do
        for ch_other in "$ch_place"/python3 "$ch_place"/python3.[12][0-9] "$ch_place"/python3.9 "$ch_place"/python; do
            case $ch_other in "$ch_first") [ "$ch_python" = "$ch_kept/python3" ] || continue ;; /* | ?:*) ;; *) continue ;; esac
            if [ -x "$ch_other" ] && ! ch_is_a_stub "$ch_other" && ch_found=$(ch_examine "$ch_other") &&
                [ -n "$ch_found" ]; then
                command -p mkdir -p "$ch_kept" 2>/dev/null && command -p ln -sf "$ch_found" "$ch_kept/python3" &&
                    export CROSSHOOK_FOUND_PYTHON="$ch_kept"
                ch_launch "$ch_other"
                break 2
            fi
        done
    done
fi

ch_why=
case $ch_said in *crosshook-why:*) ch_why=${ch_said#*crosshook-why:} ;; esac
case $ch_why in *[\"\\]* | *"
"*) ch_why= ;; esac
ch_drain() { (command -p cat <&9 >/dev/null 2>&1 &) 9<&0; }

# Tells the person, in this agent's own form.
ch_form= ch_starts=
case $ch_agent:$ch_event in
    # forms
esac
ch_tell() {
    [ -n "$ch_form" ] || { printf '%s\n' "$1" >&2; exit 1; }
    ch_drain
    printf '%s\n' "${ch_form%%@*}$1${ch_form#*@}"
    exit 75
}
[ -z "$ch_starts" ] || ch_tell "crosshook cannot run here. ${ch_why:-To see why, run: crosshook doctor}"
[ -n "$ch_refusal" ] && [ ! -e "$ch_folder/open/$ch_agent.$ch_event" ] || exit 1
[ -z "$(command -p find ~/.crosshook-pause -mmin -60 -cmin -60 2>/dev/null)" ] ||
    ch_tell "crosshook is paused and cannot run, so no hook has judged this.${ch_why:+ $ch_why}"

# Give the entry's own refusal, with the cause in place of its general advice. Any other entry answers for itself.
[ "$ch_list" = hooks ] && [ -n "$ch_why" ] || exit 1
ch_drain
ch_text=
while case $ch_refusal in *"not run. "*" Or pause"*) ;; *) false ;; esac; do
    ch_text="$ch_text${ch_refusal%%"not run. "*}not run. $ch_why Or pause"
    ch_refusal=${ch_refusal#*" Or pause"}
done
case $ch_text in
    "{"*) printf '%s\n' "$ch_text$ch_refusal"; exit 75 ;;
    ?*) printf '%s\n' "$ch_text$ch_refusal" >&2; exit 76 ;;
esac
exit 1
