//! Steps that ask the host for too much.

use serde_json::{Value, json};
use wasip2::clocks::monotonic_clock::subscribe_duration;
use wasip2::http::types::{Fields, Method, OutgoingRequest};

use crate::host;

/// `None` if the step is none of these.
pub fn run(step: &Value) -> Option<Value> {
    let amount = step[1].as_u64().unwrap_or_default();
    let request = || OutgoingRequest::new(Fields::new());
    Some(match step[0].as_str()? {
        "handles" => json!((0..amount).map(|_| wasip2::cli::stdout::get_stdout()).collect::<Vec<_>>().len()),
        "progress-flood" => json!((0..amount).for_each(|done| host::progress(done as f64, Some(done as f64), None))),
        "path-flood" => json!((0..amount).filter(|index| std::fs::exists(format!("{index:0250}")).is_ok()).count()),
        "wait-flood" => {
            let timer = subscribe_duration(1);
            loop {
                timer.block();
            }
        }
        // Answers which of a request's parts the host took at this length.
        "long-request" => {
            let (request, word) = (request(), "a".repeat(amount as usize));
            let taken = [
                request.set_method(&Method::Other(word.clone())),
                request.set_authority(Some(&word)),
                request.set_path_with_query(Some(&format!("/{word}"))),
            ];
            json!(taken.map(|outcome| outcome.is_ok()))
        }
        // Fills bodies that are never sent, and answers how many MiB the host took.
        "unsent-bodies" => {
            let fill = |_| {
                let request = request();
                let body = request.body().unwrap();
                let stream = body.write().unwrap();
                let room = stream.check_write().unwrap();
                stream.write(&vec![1; room as usize]).unwrap();
                std::mem::forget((request, body, stream));
                room
            };
            json!((0..amount).map(fill).sum::<u64>() >> 20)
        }
        "long-command" => json!(host::run_command(&format!("[{}0]", "[[0]],".repeat(amount as usize))).err()),
        _ => return None,
    })
}
