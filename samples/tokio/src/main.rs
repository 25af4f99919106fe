//! A small shop with planted faults, recorded with dial9.

mod faults;
mod shop;

use dial9::cpu::{CpuProfilingConfig, SchedEventConfig};
use dial9::memory::{Dial9Allocator, MemoryProfilingConfig};
use dial9::process::ProcessResourceUsageConfig;
use dial9::{Dial9HandleTokioExt, DiskBuffer, Recorder, RecorderPerfExt};
use dial9::{TaskDumpConfig, TokioAttachOptions};
use dial9_utils::tracing_layer::Dial9TracingLayer;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;
use std::{env, io, process};
use tokio::runtime::{Builder, Runtime};
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::{Instant, sleep_until};
use tracing_subscriber::prelude::*;

#[global_allocator]
static ALLOCATOR: Dial9Allocator = Dial9Allocator::system();

const USAGE: &str = "\
Usage: shop [OPTION]...
  --dir DIR      write segments to DIR/BOOT_ID/ (default: traces)
  --workers N    Tokio workers (default: 4)
  --seconds N    how long to run; 0 is until interrupted (default: 4)
  --rate N       requests a second (default: 120)
  --spans N      percentage of requests that have spans (default: 100)
  --rotate N     start a new segment every N seconds, within 64 MiB in all
  --no-faults    leave out the faults, which otherwise recur every 4 seconds";

struct Options {
    dir: PathBuf,
    workers: usize,
    seconds: u64,
    rate: u64,
    spans: u64,
    rotate: Option<u64>,
    faults: bool,
}

fn usage() -> ! {
    eprintln!("{USAGE}");
    process::exit(2)
}

fn value<T: FromStr>(arg: Option<String>) -> T {
    arg.and_then(|s| s.parse().ok()).unwrap_or_else(|| usage())
}

fn parse_options() -> Options {
    let mut options = Options {
        dir: "traces".into(),
        workers: 4,
        seconds: 4,
        rate: 120,
        spans: 100,
        rotate: None,
        faults: true,
    };
    let mut args = env::args().skip(1);
    while let Some(arg) = args.next() {
        match arg.as_str() {
            "--dir" => options.dir = value(args.next()),
            "--workers" => options.workers = value(args.next()),
            "--seconds" => options.seconds = value(args.next()),
            "--rate" => options.rate = value(args.next()),
            "--spans" => options.spans = value(args.next()),
            "--rotate" => options.rotate = Some(value(args.next())),
            "--no-faults" => options.faults = false,
            _ => usage(),
        }
    }
    if options.workers == 0 || options.rate == 0 {
        usage();
    }
    options
}

fn start_recorder(options: &Options) -> io::Result<Recorder> {
    // The same layout as dial9::recorder_from_env, which cannot set everything below.
    let namespace = dial9_core::boot_id::setup_namespace(&options.dir, false)?;
    let mut writer = match options.rotate {
        None => DiskBuffer::single_file(namespace.dir.join("trace.bin"))?,
        Some(seconds) => DiskBuffer::builder()
            .base_path(&namespace.dir)
            .rotation_period(Duration::from_secs(seconds))
            .max_total_size(64 << 20)
            .build()?,
    };
    writer.set_namespace(namespace.boot_id, namespace.lock);

    let memory = MemoryProfilingConfig::builder()
        .sample_rate_bytes(64 << 10)
        .track_liveset(true)
        .build();
    Ok(dial9::recorder(writer)
        .segment_metadata([("service".to_string(), "shop".to_string())])
        .with_cpu_profiling(CpuProfilingConfig::default())
        .with_sched_events(SchedEventConfig::default().include_kernel(true))
        .with_memory_profiling(memory)
        .with_process_resource_usage(ProcessResourceUsageConfig::default())
        .build())
}

fn start_runtime(recorder: &Recorder, workers: usize) -> io::Result<Runtime> {
    let mut builder = Builder::new_multi_thread();
    builder.enable_all().worker_threads(workers);
    let attach = TokioAttachOptions::builder()
        .runtime_name("main")
        .task_tracking_enabled(true)
        .task_dump_config(TaskDumpConfig::builder().build())
        .build();
    recorder.handle().attach_tokio_runtime(builder, attach)
}

async fn run(options: Options) -> io::Result<()> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let start = Instant::now();

    shop::open(options.rate, options.spans);
    if options.faults {
        dial9::spawn(faults::plant(start));
    }
    tokio::select! {
        _ = sleep_until(start + Duration::from_secs(options.seconds)), if options.seconds > 0 => {}
        _ = interrupt.recv() => {}
        _ = terminate.recv() => {}
    }
    Ok(())
}

fn main() -> io::Result<()> {
    let options = parse_options();
    let recorder = start_recorder(&options)?;
    tracing_subscriber::registry()
        .with(Dial9TracingLayer::new())
        .init();
    let runtime = start_runtime(&recorder, options.workers)?;

    let result = dial9::block_on(&runtime, run(options));

    // The recorder stops first, because dropping the runtime ends the leaked
    // tasks and frees their memory. It writes the symbols before returning.
    recorder.graceful_shutdown(Duration::from_secs(120));
    result
}
