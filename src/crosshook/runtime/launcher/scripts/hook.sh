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

ch_python=python3
if [ "$OS" = Windows_NT ]; then
    # There python3 is often the Store's stub, which runs nothing.
    if command -v py >/dev/null; then ch_python=py; elif command -v python >/dev/null; then ch_python=python; fi
fi
ch_launch "$ch_python"

# No reply came. If that Python is too old or does not start, the payload is still unread, and another may do.
ch_version() {
    "$1" -ES -c 'import sys; print("%d.%d" % sys.version_info[:2]); sys.exit(sys.version_info < (3, 9))' </dev/null 2>/dev/null
}
if ! ch_found=$(ch_version "$ch_python"); then
    case $ch_found in [23].[0-9]) ch_found="is version $ch_found" ;; *) ch_found="is missing or does not start" ;; esac
    ch_said="crosshook-why:Here $ch_python $ch_found, and the hooks need Python 3.9 or later on PATH."
    set +f
    IFS=:
    for ch_place in $PATH "${PYENV_ROOT:-$HOME/.pyenv}"/versions/*/bin; do
        for ch_other in "$ch_place"/python3 "$ch_place"/python3.1[0-9] "$ch_place"/python3.9; do
            case $ch_other in /*) ;; *) continue ;; esac
            if [ -x "$ch_other" ] && ch_version "$ch_other" >/dev/null; then
                ch_launch "$ch_other"
                break 2
            fi
        done
    done
fi

# Give the entry's own refusal, with the cause in place of its general advice. An entry of another sort, or one that
# is paused or stands before observers alone, answers for itself.
case $ch_list:$ch_said in hooks:*crosshook-why:*) ch_why=${ch_said#*crosshook-why:} ;; *) exit 1 ;; esac
case $ch_why in *[\"\\]* | *"
"*) exit 1 ;; esac
[ -n "$ch_refusal" ] && [ ! -e "$ch_folder/open/$ch_agent.$ch_event" ] || exit 1
[ -z "$(command -p find ~/.crosshook-pause -mmin -60 -cmin -60 2>/dev/null)" ] || exit 1
(command -p cat <&9 >/dev/null 2>&1 &) 9<&0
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
