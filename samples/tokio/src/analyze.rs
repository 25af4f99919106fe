//! Runs dial9's own reader and analysis on a trace, for timing against trawl.

use dial9::analysis::{TraceReader, analyze_trace};
use std::{env, io, process};

fn main() -> io::Result<()> {
    let Some(path) = env::args().nth(1) else {
        eprintln!("Usage: dial9-analyze TRACE");
        process::exit(2);
    };
    let reader = TraceReader::new(&path)?;
    let analysis = analyze_trace(&reader.runtime_events);

    let workers = || analysis.worker_stats.values();
    let polls: usize = workers().map(|w| w.poll_count).sum();
    let poll_ns: u64 = workers().map(|w| w.total_poll_time_ns).sum();
    println!("events {}", reader.all_events.len());
    println!("polls {polls}");
    println!("poll_ns {poll_ns}");

    // Freeing the events one by one is no part of the analysis.
    process::exit(0)
}
