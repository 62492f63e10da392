# Written by `crosshook sync`. An entry sources this in a subshell, with: folder, agent, event, hook list.
# It exits 75 or 76 once a reply is printed, meaning exit 0 or 2. The entry takes anything else for a failure.
ch_python=python3
if [ "${OS-}" = Windows_NT ]; then
    # There python3 is often the Store's stub, which runs nothing.
    if command -v py >/dev/null; then ch_python=py; elif command -v python >/dev/null; then ch_python=python; fi
fi
set -f
IFS='
'
# -E: the environment may name the agent's repo as a place to import from.
# -S: the launcher sets up site-packages itself, for a handler that may need them.
ch_journal=$("$ch_python" -ES "$1/launch.py" "$2" "$3" "$4")
ch_status=$?
while :; do
    ch_last=
    ch_began=
    for ch_line in $ch_journal; do
        ch_last=$ch_line
        case $ch_line in crosshook-step:*) ch_began=yes ;; esac
    done
    case $ch_last in
        crosshook-reply-0:) exit 75 ;;
        crosshook-reply-0:*) printf '%s\n' "${ch_last#*:}"; exit 75 ;;
        crosshook-reply-2:*) printf '%s' "${ch_last#*:}"; exit 76 ;;
    esac
    [ -n "$ch_began" ] || exit 1
    # A handler ended the process. A new launcher reads the journal and carries on.
    ch_journal=$(printf '%s\n' "$ch_journal" | "$ch_python" -ES "$1/launch.py" "$2" "$3" "$4" "$ch_status")
    ch_status=$?
done
