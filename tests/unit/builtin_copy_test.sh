#!/bin/sh
# Node 20's unlogged copy of the builtins, in a synthetic log. The addresses are those of a real
# process, whose /proc/PID/maps had the copy at 0x7fd517e40000.
. "$SOURCE/tests/unit/lib.sh"

write_log() {
	cat >v8.log <<-END
	v8-version,$1,3,244,8,-node.38,0
	new,CodeRange,0x7fd4f8000000,0
	code-creation,Builtin,2,10,0x18c4000,768,First
	code-creation,Builtin,2,20,0x1a55a00,184,Last
	tick,0x7fd517e40010,1000,0,0x0,0
	tick,0x7fd517fd1a10,2000,0,0x0,0
	tick,0x7fd517fd1a20,3000,0,0x0,0
	tick,0x7fd517fd1ab8,4000,0,0x0,0
	END
	run export --output "$1.folded" v8.log
	expect_status 0
}

write_log 11
expect_match 11.folded 'First 1$'
expect_match 11.folded 'Last 2$'
expect_match 11.folded 'unknown. 1$'
expect_match err 'in 3 frames are a guess'

write_log 12
expect_match 12.folded 'unknown. 4$'
expect_no_match err guess
