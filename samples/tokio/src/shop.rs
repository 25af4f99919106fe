//! The healthy part: a steady flow of short requests from an in-process client.

use dial9::core::clock_monotonic_ns;
use dial9::format::TraceEvent;
use dial9_utils::dial9_span;
use dial9_utils::span::Instrument as Dial9Instrument;
use std::hint::black_box;
use std::thread;
use std::time::{Duration, Instant};
use tokio::sync::{mpsc, oneshot};
use tokio::time::sleep;
use tracing::{Instrument, Span, info_span};

const ROUTES: [&str; 3] = ["/product", "/cart", "/checkout"];

/// Requests arrive in groups, as they do when a browser loads a page.
const GROUP: u64 = 4;

#[derive(TraceEvent)]
struct OrderPlaced {
    #[traceevent(timestamp)]
    timestamp_ns: u64,
    order_id: u64,
    items: u16,
    total: f64,
    points_change: i64,
    express: bool,
    currency: String,
    coupon: Option<String>,
    token: Vec<u8>,
    #[traceevent(unit = "us", kind = "gauge")]
    latency_us: u32,
    #[traceevent(unit = "bytes")]
    page_size: u64,
}

/// Keeps the CPU busy. Inlined, so that the caller is the real leaf function.
#[inline(always)]
pub fn compute_for(time: Duration) -> u64 {
    let start = Instant::now();
    let mut hash = 0u64;
    while start.elapsed() < time {
        for i in 0..4000 {
            hash = black_box((hash ^ i).wrapping_mul(0x100_0000_01b3));
        }
    }
    hash
}

pub fn request_span(route: &str) -> Span {
    info_span!("request", route)
}

/// Starts the client and the task that accepts its requests.
pub fn open(rate: u64, span_percentage: u64) {
    let (sender, mut receiver) = mpsc::unbounded_channel();
    thread::Builder::new()
        .name("client".into())
        .spawn(move || send_requests(rate, sender))
        .expect("cannot start the client");

    dial9::spawn(async move {
        while let Some(id) = receiver.recv().await {
            let route = ROUTES[id as usize % ROUTES.len()];
            let span = if id % 100 < span_percentage {
                request_span(route)
            } else {
                Span::none()
            };
            dial9::spawn(Instrument::instrument(handle_request(id, route), span));
        }
    });
}

fn send_requests(rate: u64, sender: mpsc::UnboundedSender<u64>) {
    let start = Instant::now();
    for id in 0.. {
        if id % GROUP == 0 {
            let due = Duration::from_secs_f64((id + GROUP) as f64 / rate as f64);
            thread::sleep(due.saturating_sub(start.elapsed()));
        }
        if sender.send(id).is_err() {
            break;
        }
    }
}

async fn handle_request(id: u64, route: &'static str) {
    let start = Instant::now();
    let (reply, query) = oneshot::channel();
    dial9::spawn(query_stock(id, reply));
    let rows = if Span::current().is_none() {
        query.await
    } else {
        // dial9's own kind of span, entered once and not once a poll.
        Dial9Instrument::instrument(query, dial9_span!("query", product: u64 = id % 50)).await
    };
    let Ok(rows) = rows else { return };

    let page = render_page(rows);
    if route == "/checkout" {
        let _ = dial9::spawn(charge_card()).await;
        dial9::record_event(OrderPlaced {
            timestamp_ns: clock_monotonic_ns(),
            order_id: id,
            items: rows as u16,
            total: rows as f64 * 4.25,
            points_change: rows as i64 - 5,
            express: id.is_multiple_of(4),
            currency: "EUR".into(),
            coupon: id.is_multiple_of(5).then(|| "WELCOME".into()),
            token: (id as u32).to_be_bytes().into(),
            latency_us: start.elapsed().as_micros() as u32,
            page_size: page.len() as u64,
        });
    }
}

/// Stands in for a database that answers in 2 to 8 ms.
async fn query_stock(id: u64, reply: oneshot::Sender<u64>) {
    sleep(Duration::from_millis(2 + id % 7)).await;
    let _ = reply.send(1 + id % 8);
}

async fn charge_card() {
    sleep(Duration::from_millis(5)).await;
}

#[inline(never)]
fn render_page(rows: u64) -> Vec<u8> {
    let filler = compute_for(Duration::from_micros(10 * rows));
    black_box(vec![filler as u8; 2048 * rows as usize])
}
