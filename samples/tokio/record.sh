#!/bin/sh
# Builds the service and records it once.
# Usage: record.sh OUTPUT.bin.gz [OPTIONS FOR shop]
set -eu

output=${1:?usage: record.sh OUTPUT.bin.gz [OPTIONS FOR shop]}
shift
traces=$(mktemp -d)
trap 'rm -rf "$traces"' EXIT

(
    cd "$(dirname "$0")"
    cargo fetch --quiet

    # A recording holds source paths. Keep this machine's out of it.
    remap="'--remap-path-prefix=$(pwd -P)=/srv/shop'"
    for registry in "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*; do
        remap="$remap, '--remap-path-prefix=$registry=/cargo/registry/src/index'"
    done

    cargo run --release --config "build.rustflags=[$remap]" -- --dir "$traces" "$@"
)

# The recorder compresses for speed; compress again for size.
gzip -dc "$traces"/*/trace.0.bin.gz >"$traces/raw"
gzip -9n <"$traces/raw" >"$output"
