#!/usr/bin/env bash
# Installs the last commit as users do, into clean environments outside the checkout. Run it as `make test-installs`.
set -euo pipefail
checkout=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

new_environment() {
    "$PYTHON" -m venv "$work/$1"
    "$work/$1/bin/pip" install --quiet --disable-pip-version-check --no-compile "${@:2}"
}

check_commands() {
    "$work/$1/bin/storygen" write kite storm --sentences 2 --seed 0 | grep -i 'kite.*storm'
    "$work/$1/bin/storygen" plot meet marry --events 3 --seed 0 | grep 'marries'
    "$work/$1/bin/storygen" push story-lstm me/story-lstm --dry-run "$work/$1/pushed"
}

"$BIN/storygen" push space me/stories --dry-run "$work/repository"
new_environment space --requirement "$work/repository/requirements.txt"
SPACE_PYTHON="$work/space/bin/python" "$BIN/pytest" --quiet tests/web/test_page.py

git clone --quiet . "$work/clone"
cd "$work"
"$BIN/pip" wheel --quiet --no-deps --wheel-dir wheels ./clone
new_environment wheel --constraint "$checkout/constraints.txt" wheels/*.whl
check_commands wheel
new_environment git --constraint "$checkout/constraints.txt" "git+file://$checkout"
check_commands git
