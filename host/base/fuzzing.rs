//! Runs the fuzz tests: a few fixed seeds, or new ones for `FUZZ_SECONDS`. `FUZZ_SEED` repeats one.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use fastrand::Rng;

/// `round` says whether its input got far enough to be checked, and some must.
pub fn fuzz(seeds: u64, mut round: impl FnMut(&mut Rng) -> bool) {
    let number = |name| std::env::var(name).ok().map(|text: String| text.parse::<u64>().expect("a number"));
    let (started, seconds) = (Instant::now(), number("FUZZ_SECONDS"));
    let range = match (number("FUZZ_SEED"), seconds) {
        (Some(seed), _) => seed..seed + 1,
        (None, Some(_)) => fastrand::u64(..1 << 48)..u64::MAX,
        (None, None) => 0..seeds,
    };
    let (mut rounds, mut checked, mut slowest) = (0, 0, (Duration::ZERO, 0));
    for seed in range.take_while(|_| seconds.is_none_or(|seconds| started.elapsed().as_secs() < seconds)) {
        let began = Instant::now();
        let outcome = catch_unwind(AssertUnwindSafe(|| round(&mut Rng::with_seed(seed))));
        checked += u64::from(outcome.unwrap_or_else(|_| panic!("repeat this with FUZZ_SEED={seed}")));
        (rounds, slowest) = (rounds + 1, slowest.max((began.elapsed(), seed)));
    }
    println!("{rounds} rounds, {checked} checked; the slowest and its seed: {slowest:?}");
    assert!(checked >= rounds / 50, "only {checked} of {rounds} inputs were worth checking");
}

pub fn pick<'a>(rng: &mut Rng, words: &[&'a str]) -> &'a str {
    words[rng.usize(..words.len())]
}

/// Up to `most` of the words, and now and then any character.
pub fn babble(rng: &mut Rng, words: &[&str], most: usize) -> String {
    let word = |rng: &mut Rng| match rng.u8(..60) {
        0 => rng.char(..).to_string(),
        1 => rng.char('\0'..='~').to_string(),
        _ => pick(rng, words).into(),
    };
    (0..rng.usize(1..=most)).map(|_| word(rng)).collect()
}

/// `text` with a few stretches cut, repeated, or replaced by words.
pub fn mutate(rng: &mut Rng, text: &str, words: &[&str]) -> String {
    let mut text = text.to_owned();
    for _ in 0..rng.usize(1..4) {
        let start = text.floor_char_boundary(rng.usize(..=text.len()));
        let longest = 1 << rng.u32(..6);
        let end = text.floor_char_boundary(start + rng.usize(..longest));
        let new = match rng.u8(..4) {
            0 => String::new(),
            1 => text[start..end].repeat(rng.usize(2..100)),
            _ => babble(rng, words, 3),
        };
        text.replace_range(start..end, &new);
    }
    text
}
