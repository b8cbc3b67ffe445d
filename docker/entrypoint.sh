#!/bin/sh
# With no arguments, or only options of `eval`, evaluates /checkpoint into /results.
# Anything else is a maniegs command, such as `doctor --env rlbench`.
set -eu

# The container may run under any user id, which has neither a name nor a home.
HOME=$(mktemp -d)
export HOME USER="${USER:-maniegs}" NUMBA_CACHE_DIR="$HOME/numba" XDG_RUNTIME_DIR="$HOME"

case "${1:--}" in
    --help | [!-]*) exec maniegs "$@" ;;
esac

results=${MANIEGS_RESULTS:-/results}
maniegs eval "${MANIEGS_CHECKPOINT:-/checkpoint}" --env rlbench "$@" --out "$results"
maniegs report "$results" --out "$results/report.txt"
maniegs report "$results" --format json --out "$results/report.json"
