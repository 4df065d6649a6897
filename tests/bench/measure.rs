//! Taking times.

use std::time::{Duration, Instant};

use crate::report::print_row;

/// Contenders take turns, so that a noisy moment falls on all of them.
const ROUNDS: usize = 10;

/// Does the work once, checks the answer, and returns how long the work alone took.
pub type Work<'a> = Box<dyn FnMut() -> Duration + 'a>;

pub fn timed<T>(work: impl FnOnce() -> T) -> (Duration, T) {
    let started = Instant::now();
    let answer = work();
    (started.elapsed(), answer)
}

pub fn median(mut times: Vec<Duration>) -> Duration {
    times.sort_unstable();
    times[times.len() / 2]
}

/// The median of about `count` runs of each, after a round of warming up.
pub fn medians(count: usize, contenders: &mut [Work<'_>]) -> Vec<Duration> {
    let mut times = vec![Vec::new(); contenders.len()];
    for round in 0..=ROUNDS.min(count) {
        for (work, times) in contenders.iter_mut().zip(&mut times) {
            let taken: Vec<Duration> = (0..count.div_ceil(ROUNDS)).map(|_| work()).collect();
            times.extend(taken.into_iter().filter(|_| round > 0));
        }
    }
    times.into_iter().map(median).collect()
}

/// Times toolcell and each peer, and prints a row for each pair.
pub fn compare<'a>(
    label: &str,
    count: usize,
    ours: Work<'a>,
    peers: impl IntoIterator<Item = (&'static str, Work<'a>)>,
) {
    let (names, mut contenders): (Vec<_>, Vec<_>) = peers.into_iter().unzip();
    contenders.push(ours);
    let times = medians(count, &mut contenders);
    let ours = times[names.len()];
    if names.is_empty() {
        row(label, ours, None);
    }
    names.into_iter().zip(times).for_each(|peer| row(label, ours, Some(peer)));
}

pub fn row(label: &str, ours: Duration, peer: Option<(&str, Duration)>) {
    print_row(label, &shown(ours), peer.map(|(name, theirs)| (name, shown(theirs), theirs.div_duration_f64(ours))));
}

fn shown(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ ..0.001 => format!("{:.0} µs", seconds * 1e6),
        seconds @ ..0.1 => format!("{:.1} ms", seconds * 1e3),
        seconds @ ..1.0 => format!("{:.0} ms", seconds * 1e3),
        seconds => format!("{seconds:.2} s"),
    }
}
