//! The five planted faults. Each has its own function and its own spawn site.
//!
//! The samples' README and trawl's tests quote line numbers of this file.

use crate::shop::{compute_for, request_span};
use std::hint::black_box;
use std::sync::Mutex;
use std::time::Duration;
use std::{future, thread};
use tokio::sync::oneshot;
use tokio::time::{Instant, sleep_until};

static PRICES: Mutex<u64> = Mutex::new(0);

fn ms(n: u64) -> Duration {
    Duration::from_millis(n)
}

/// Sets off the faults one after another, in rounds of four seconds.
pub async fn plant(mut round: Instant) {
    loop {
        sleep_until(round + ms(500)).await;
        dial9::spawn(async { request_span("/invoice").in_scope(write_invoice_blocking) });

        sleep_until(round + ms(1000)).await;
        dial9::spawn(async { request_span("/recommend").in_scope(rank_products_cpu_heavy) });

        sleep_until(round + ms(1500)).await;
        start_price_reload().await;
        dial9::spawn(async { request_span("/price").in_scope(read_prices_contended) });

        sleep_until(round + ms(2000)).await;
        dial9::spawn(async { send_newsletter_burst() });

        for step in 0..150 {
            sleep_until(round + ms(2500 + 10 * step)).await;
            for _ in 0..8 {
                open_session_leaking();
            }
        }
        round += ms(4000);
    }
}

/// A blocking call: the worker sleeps inside a poll.
#[inline(never)]
fn write_invoice_blocking() {
    thread::sleep(ms(120));
    black_box(()); // A tail call would take this function off the stack.
}

/// A CPU-heavy poll.
#[inline(never)]
fn rank_products_cpu_heavy() -> u64 {
    compute_for(ms(90))
}

/// A contended mutex: the worker waits for `reload_prices_holding_lock`.
#[inline(never)]
fn read_prices_contended() -> u64 {
    *PRICES.lock().unwrap()
}

/// Returns once a thread outside the runtime holds the lock.
async fn start_price_reload() {
    let (locked, is_locked) = oneshot::channel();
    thread::Builder::new()
        .name("price-reload".into())
        .spawn(|| reload_prices_holding_lock(locked))
        .expect("cannot start the price reload");
    let _ = is_locked.await;
}

#[inline(never)]
fn reload_prices_holding_lock(locked: oneshot::Sender<()>) {
    let mut prices = PRICES.lock().unwrap();
    let _ = locked.send(());
    *prices = compute_for(ms(150));
}

/// A burst: more tasks at once than a worker's queue of 256 holds, so the rest
/// spill into the global queue.
#[inline(never)]
fn send_newsletter_burst() {
    for _ in 0..1000 {
        dial9::spawn(async { format_newsletter() });
    }
}

#[inline(never)]
fn format_newsletter() -> u64 {
    compute_for(Duration::from_micros(300))
}

/// A leak: the task never finishes, and keeps its buffer.
#[inline(never)]
fn open_session_leaking() {
    let buffer = black_box(Vec::<u8>::with_capacity(32 << 10));
    dial9::spawn(async move {
        future::pending::<()>().await;
        drop(buffer);
    });
}
