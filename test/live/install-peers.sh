#!/bin/sh
# Installs the agents that test/live/peers.ts and the benchmark compare with. They are no dependency of Handrail.
set -eu
[ $# -eq 1 ] || { echo "Usage: $0 FOLDER (Aider needs Python 3.10 to 3.12; set PYTHON to choose one)" >&2; exit 2; }
mkdir -p "$1/pi"
npm install --prefix "$1/pi" --no-audit --no-fund --ignore-scripts @mariozechner/pi-coding-agent@0.73.1
"${PYTHON:-python3}" -m venv "$1/aider"
"$1/aider/bin/pip" install --quiet --disable-pip-version-check aider-chat
"$1/aider/bin/pip" list --disable-pip-version-check | grep aider-chat
