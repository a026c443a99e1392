#!/bin/sh
# Installs Saliency Studio for this user on Linux or macOS. See --help.
for python in python3 python3.14 python3.13 python3.12 python3.11; do
    if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
        exec "$python" "$(dirname "$0")/install.py" "$@"
    fi
done
echo "Saliency Studio needs Python 3.11 or newer. Install it, and run this again." >&2
exit 1
