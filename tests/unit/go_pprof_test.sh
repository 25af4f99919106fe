#!/bin/sh
# `go tool pprof` reads what export writes, and finds the same weights. Skipped without Go.
# shellcheck source=tests/unit/lib.sh
. "$SOURCE/tests/unit/lib.sh"
command -v go >/dev/null || exit 77

# pprof_top FILE OPTION...: "name self total" for each function.
pprof_top() {
	file=$1
	shift
	go tool pprof -top -symbolize=none -nodefraction=0 "$@" "$file" >report 2>err
	awk 'found { print $6, $1, $4 } /flat%/ { found = 1 }' report | sort
}

run export --output go.pb.gz "$SOURCE/samples/go-cpu.pb.gz"
expect_equal "$(pprof_top go.pb.gz)" "$(pprof_top "$SOURCE/samples/go-cpu.pb.gz")"
expect_match report 'main.digest'
expect_match report 'Total samples = (1.21s|1210ms)'

# The total is the one in samples/README.
run export --idle --output tokio.pb.gz "$SAMPLE"
expect_equal "$(pprof_top tokio.pb.gz >/dev/null && grep -o 'of 60 total' report)" 'of 60 total'
