# Starts the installed Pickclip. /bin/sh reads this file, because apps unpack it without execute bits.
set -- @COMMAND@

# Running it also catches a bridge whose Python has been removed.
if ! "$1" --version </dev/null >/dev/null 2>&1; then
    printf 'Pickclip is no longer installed, or cannot start: %s\n' "$1" >&2
    echo 'Install Pickclip again and run `pickclip-setup install claude --extension`, or remove this extension.' >&2
    exit 127
fi
exec "$@"
