# Written by `crosshook sync --managed`. An entry sources this in a subshell, with: folder, agent, event, hook list.
# shellcheck shell=sh disable=all
# It exits 75 or 76 once a reply is printed, meaning exit 0 or 2. After anything else, a gate gives its refusal.
[ -z "${ZSH_VERSION-}" ] || emulate sh
set +euf
# On macOS these would choose which program /usr/bin/python3 stands for.
unset DEVELOPER_DIR TOOLCHAINS SDKROOT PYTHONEXECUTABLE __PYVENV_LAUNCHER__

# Never from PATH, which is the user's, and often leads into the repo.
for ch_python in "${1%/*}/bin/python3" /usr/bin/python3 /usr/local/bin/python3 /run/current-system/sw/bin/python3 \
    "/c/Program Files"/Python3*/python.exe; do
    [ -x "$ch_python" ] || continue
    # With no developer tools, Apple's python3 only opens a window that offers them.
    [ ! -x "${ch_python%/*}/xcode-select" ] || "${ch_python%/*}/xcode-select" -p </dev/null >/dev/null 2>&1 || continue
    ch_said=$("$ch_python" -BEsS "$1/launch.py" "$2" "$3" "$4")
    case $?:$ch_said in
        0:*crosshook-reply-*) ch_said=${ch_said#*crosshook-reply-} ;;
        78:) continue ;; # too old, and it has left the payload unread
        *) exit 1 ;;
    esac
    case $ch_said in
        0:) exit 75 ;;
        0:*) printf '%s\n' "${ch_said#0:}"; exit 75 ;;
        2:*) printf '%s' "${ch_said#2:}"; exit 76 ;;
    esac
    exit 1
done
exit 1
