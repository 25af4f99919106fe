#!/bin/sh
# Usage: record.sh OUTPUT.log.gz [--no-faults]
# Records the shop with Node 22 or later. The log holds the paths of this folder and of node.
set -eu

output=$(realpath "$1")
shift
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$(dirname "$0")"

"${NODE:-node}" --expose-gc --prof --log-deopt --log-ic --log-maps --log-source-code \
	--log-source-position --log-code-disassemble --log-feedback-vector --log-timer-events \
	--redirect-code-traces --redirect-code-traces-to="$scratch/traces" \
	--no-logfile-per-isolate --logfile="$scratch/v8.log" shop.js "$@"

# Leaves out the source and the disassembly of all code but the shop's, and the ticks, source
# positions and map details of Node's start-up, which is nearly all spent in writing the log.
LC_ALL=C awk -F, -v folder="$PWD/" '
	$1 == "code-creation" { is_ours[$5] = index($0, folder); has_begun += is_ours[$5] }
	$1 ~ /^(tick|map-details|code-source-info)$/ && !has_begun { next }
	$1 == "code-disassemble" && !is_ours[$2] { next }
	$1 == "script-source" && !index($3, folder) { next }
	{ print }' "$scratch/v8.log" | gzip -9n >"$output"
