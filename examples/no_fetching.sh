#!/bin/sh
# crosshook install all "sh no_fetching.sh"
# The event is one line of JSON. For more than a look at one field, use jq.
read -r event
case $event in
    *'"kind": "fetch"'*)
        echo "this repo works offline" >&2
        exit 2
        ;;
esac
echo '{"outcome": "allow"}'
