#!/bin/sh
# The tree's columns at 80 cells, on a synthetic Firefox profile.
# shellcheck source=tests/screen/lib.sh
. "$SOURCE/tests/screen/lib.sh"

cat >freed.json <<'END'
{"meta": {"version": 24, "preprocessedProfileVersion": 44, "interval": 1, "startTime": 0,
  "categories": [{"name": "Other", "color": "grey", "subcategories": ["Other"]},
   {"name": "JavaScript", "color": "yellow", "subcategories": ["Other"]}]},
 "libs": [],
 "threads": [{"name": "main", "pid": 1, "tid": 1, "stringArray": ["release"],
  "funcTable": {"length": 1, "name": [0], "isJS": [true], "resource": [-1]},
  "frameTable": {"length": 1, "func": [0], "category": [1], "subcategory": [0]},
  "stackTable": {"length": 1, "prefix": [null], "frame": [0]},
  "samples": {"length": 1, "time": [0], "stack": [0]},
  "nativeAllocations": {"length": 1, "time": [1], "stack": [0], "weight": [-5767168],
   "weightType": "bytes"}}]}
END
start 100x24 --metric native-deallocations-sites freed.json
show_view Tree
expect 'self +cat\.'
expect '^> -5\.50 MiB -100\.0% -5\.50 MiB +JS +release'
quit

# A narrow tree gives that column to the names.
start 80x24 --metric native-deallocations-sites freed.json
show_view Tree
expect '^> -5\.50 MiB -100\.0% -5\.50 MiB +release'
quit

# The tree opens on the application's code though a collector weighs more, and a mere note leaves
# the key hints on show.
cat >collected.cpuprofile <<'END'
{"nodes": [{"id": 1, "callFrame": {"functionName": "(root)"}, "children": [2, 3]},
  {"id": 2, "callFrame": {"functionName": "(garbage collector)"}},
  {"id": 3, "callFrame": {"functionName": "serve", "url": "file:///srv/app/shop.js"}}],
 "startTime": 0, "endTime": 8000, "samples": [2, 2, 2, 2, 3, 3, 99],
 "timeDeltas": [1000, 1000, 1000, 1000, 1000, 1000, 1000]}
END
start 80x24 collected.cpuprofile
expect '^ note \(C-g\)'
expect '\? help'
expect '^>.* serve'
quit
