#!/bin/sh
# The tree pane, on the faults planted in the sample.
# shellcheck source=tests/screen/lib.sh
. "$SOURCE/tests/screen/lib.sh"

# The first screen opens on the burst's work, in counts, since the samples are few.
start 80x24 "$SAMPLE"
expect 'Tree.* cpu · [0-9]+ samples'
expect 'faults::format_newsletter +faults.rs:92'
reject 'total +%'

# Going to the blocking call shows the function, the call and the kernel's part at once.
keys '/write_invoice<Enter><Enter>'
expect 'Tree.* off-cpu'
expect '^>.*faults::write_invoice_blocking'
expect ' clock_nanosleep +libc'
expect 'do_nanosleep … [0-9]+ frames +kernel'

keys '<Tab><C-w>o'
expect '^ shop::faults::write_invoice_blocking.* at faults.rs:[0-9]+'
keys y
expect_copied '^shop::faults::write_invoice_blocking'
keys K
expect '^  \* shop::faults::write_invoice_blocking'
expect 'one switch off the CPU'
keys q

# A search takes its hit out of the fold, and Esc puts it back.
reject do_syscall_64
keys '/do_sysc.*64'
expect '^>.* do_syscall_64 +kernel'
keys '<Esc>'
reject '▾ do_syscall_64'
expect '^>.*faults::write_invoice_blocking'

# It sees the parts of a name that are not shown.
keys '/tokio::runtime::task::harness<Enter>'
expect_line '$' '^ 1 of [0-9]+'
keys n
expect_line '$' '^ 2 of [0-9]+'
expect '^ .*tokio::runtime::task::harness'

keys zM
reject '▾'
keys e
expect '^>.*faults::write_invoice_blocking'

# A fold opens and closes.
keys Gl
expect ' do_syscall_64 +kernel'
keys jzc
expect '^>.*do_nanosleep … [0-9]+ frames'
keys zf
reject '[0-9] frames'
keys zf

# An empty tree says why, and what to do.
keys '&no_such_frame<Enter>'
expect 'no off-cpu sample passes the filter'
expect 'u undoes'
keys '&<Enter>'
expect faults::write_invoice_blocking
keys ':metric cpu<Enter>'
expect 'no cpu samples in this 120 ms poll \([0-9]+ Hz\)'
quit

# What was opened stays open in another selection.
start 120x40 "$SAMPLE"
keys '<Tab><C-w>o'
reject reload_prices_holding_lock
keys '/start_price_reload<Enter>zO'
expect reload_prices_holding_lock
keys ':range 1s..3s<Enter>'
expect reload_prices_holding_lock
keys '&!newsletter<Enter>'
reject 'faults::format_newsletter'

# Bytes have percentages, and the guess at the application's code can be overridden.
keys ':filter<Enter>:range<Enter>:metric live<Enter>'
expect 'total +% +self +%'
expect 'MiB +[0-9.]+% .*open_session_leaking'
keys ':set own=^tokio::runtime::task::harness<Enter>'
expect ' harness.rs:[0-9]+'
reject ' faults.rs:[0-9]+$'
quit
