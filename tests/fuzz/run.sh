#!/bin/sh
# run.sh FORMAT [OPTION]...: fuzzes a reader for five minutes, or as libFuzzer's options say. Run in
# a build tree after `make fuzz` and seeds.sh. What fails is left in fuzz/FORMAT-*.
set -eu
export TRAWL_FUZZ_FORMAT="$1" TRAWL_THREADS=1 LC_ALL=C.UTF-8
export UBSAN_OPTIONS="${UBSAN_OPTIONS-halt_on_error=1:print_stacktrace=1}"
shift
cd fuzz
# With so many edges, the entropic schedule would take most of the time.
exec tests/fuzz/readers "corpus/$TRAWL_FUZZ_FORMAT" -dict="$TRAWL_FUZZ_FORMAT.dict" \
	-artifact_prefix="$TRAWL_FUZZ_FORMAT-" -max_total_time=300 -max_len=16000 -timeout=20 \
	-rss_limit_mb=2048 -malloc_limit_mb=512 -entropic=0 -close_fd_mask=2 -print_final_stats=1 "$@"
