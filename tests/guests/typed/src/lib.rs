//! A component as written for another host: ordinary typed exports, and nothing of ours.

#![allow(unsafe_code, reason = "the generated bindings cross the component boundary")]

use std::sync::atomic::{AtomicU32, Ordering};

wit_bindgen::generate!({ world: "typed", generate_all });

use exports::example::typed::shapes;
use wasi::config::store;

struct Typed;

impl Guest for Typed {
    fn greet(name: String, greeting: Option<String>) -> String {
        format!("{}, {name}!", greeting.as_deref().unwrap_or("Hello"))
    }

    fn divide(a: u64, b: u64) -> Result<u64, Fault> {
        if b > a { Err(Fault::TooLarge(b)) } else { a.checked_div(b).ok_or(Fault::ByZero) }
    }

    fn save_note(path: String, text: String, then_fail: Option<bool>) -> Result<(), String> {
        std::fs::write(path, text).map_err(|error| error.to_string())?;
        if then_fail == Some(true) { Err("changed my mind".into()) } else { Ok(()) }
    }

    fn setting(key: String) -> (Option<String>, u32) {
        (store::get(&key).unwrap(), store::get_all().unwrap().len() as u32)
    }

    fn count() -> u32 {
        static CALLS: AtomicU32 = AtomicU32::new(0);
        CALLS.fetch_add(1, Ordering::Relaxed) + 1
    }

    fn zeros(length: u32) -> Vec<u8> {
        vec![0; length as usize]
    }

    fn spin() {
        loop {
            std::hint::spin_loop();
        }
    }
}

impl shapes::Guest for Typed {
    type Canvas = Self;

    fn echo(drawing: shapes::Drawing) -> shapes::Drawing {
        drawing
    }
}

impl shapes::GuestCanvas for Typed {
    fn new() -> Self {
        Self
    }
}

export!(Typed);
