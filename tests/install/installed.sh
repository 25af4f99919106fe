# installed.sh PREFIX: what was installed there is whole, and runs from elsewhere.
# shellcheck shell=sh source=tests/unit/lib.sh
. "$SOURCE/tests/unit/lib.sh"
TRAWL=$1/bin/trawl

for sample in "$SOURCE"/samples/*.gz; do
	run top --json "$1/share/trawl/samples/${sample##*/}"
	expect_status 0
	expect_json 'length > 0' true
done
expect_match "$1/share/trawl/samples/README" tokio-faults

gzip -cdf "$1"/share/man/man1/trawl.1* >manual
expect_match manual '^\.Dt TRAWL 1'
expect_match "$1/share/bash-completion/completions/trawl" '^complete .* trawl$'
expect_match "$1"/share/zsh/*/_trawl '^#compdef trawl$'
