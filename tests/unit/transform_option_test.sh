#!/bin/sh
# --transform, on synthetic stacks whose answers can be worked out by hand.
# shellcheck source=tests/unit/lib.sh
. "$SOURCE/tests/unit/lib.sh"

cat >stacks <<END
main;shop::serve;parse;read 5
main;shop::serve;render 3
main;shop::sweep;parse 2
END
rows='map("\(.depth)\(.name)=\(.total)") | join(" ")'

run tree --json --transform focus:parse stacks
expect_json "$rows" '"0parse=7 1read=5"'
run tree --json --transform merge:serve --transform drop:render --transform c:sweep stacks
expect_json "$rows" '"0main=7 1parse=5 2read=5 1shop::sweep=2"'
run tree --json --invert --transform 'focus-subtree:main;serve' stacks
expect_json "$rows" '"0read=5 1parse=5 2shop::serve=5 0render=3 1shop::serve=3"'
run top --json --transform leaf:parse stacks
expect_json 'map(.self) | add' 2

# A filter sees what the transforms have left.
run top --json --filter parse --transform merge:parse stacks
expect_json length 0

for step in blur:main focus js:main 'during:('; do
	run top --transform "$step" stacks
	expect_status 2
done
run top --transform focus:shop stacks
grep -q 'could be shop::serve or shop::sweep' err || fail "an ambiguous name: $(cat err)"
run top --transform focus:nothing stacks
grep -q "no function is called 'nothing'" err || fail "an unknown name: $(cat err)"
