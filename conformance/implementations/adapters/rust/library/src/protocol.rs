//! The adapter's side of the protocol.

use std::cell::Cell;
use std::io::{Write, stdin, stdout};
use std::panic::{self, AssertUnwindSafe, PanicHookInfo};
use std::rc::Rc;
use std::thread;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::case::Case;
use crate::outcome::Outcome;

/// Enough for the most deeply nested IR that the suite sends, in a build without optimization.
const STACK_BYTES: usize = 64 << 20;

/// What comes of using this library.
const CAPABILITIES: &str = "ir-json trace step:fail guard:named guard:has_attribute \
    guard:has_blocks guard:same_types guard:overlap guard:unused guard:not";

pub struct Identity {
    pub name: &'static str,
    pub version: &'static str,
    /// The framework's capabilities and opt-outs, with spaces between them.
    pub capabilities: &'static str,
}

#[derive(Deserialize)]
struct Request {
    /// Only `run` has one.
    case: Option<Case>,
}

thread_local! {
    /// The reply for a case that a panic or `decline` is cutting short.
    static CUT_SHORT: Cell<Option<Outcome>> = Cell::default();
}

/// Answers requests until stdin ends. A panic is reported as `fatal`.
pub fn serve(identity: Identity, run: fn(Rc<Case>) -> Outcome) {
    panic::set_hook(Box::new(|panic| {
        CUT_SHORT.set(Some(Outcome::fatal(describe(panic))));
    }));
    let server = thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || {
            for line in stdin().lines().map_while(Result::ok) {
                match parse(&line) {
                    Ok(Request { case: None }) => greet(&identity),
                    Ok(Request { case: Some(case) }) => send(&answer(case, run).with_record()),
                    Err(error) => send(&Outcome::unsupported(error)),
                }
            }
        });
    server
        .expect("a thread can start")
        .join()
        .expect("each panic is caught");
}

/// Ends the case as `unsupported`, where a step asks for what the framework has no call for.
pub fn decline(reason: &'static str) -> ! {
    CUT_SHORT.set(Some(Outcome::unsupported(reason)));
    panic::resume_unwind(Box::new(())) // This bypasses the hook for panics.
}

fn answer(case: Case, run: fn(Rc<Case>) -> Outcome) -> Outcome {
    panic::catch_unwind(AssertUnwindSafe(|| run(Rc::new(case))))
        .unwrap_or_else(|_| CUT_SHORT.take().expect("the hook or `decline` has set it"))
}

/// The first line becomes the signature, so it stops where the message may start to quote the case.
fn describe(panic: &PanicHookInfo) -> String {
    let file = panic
        .location()
        .and_then(|at| at.file().rsplit("/src/").next());
    let message = panic.payload_as_str().and_then(|text| text.lines().next());
    let is_prose = |word: &&str| !word.contains(|c: char| c.is_ascii_digit() || "{[".contains(c));
    let words: Vec<_> = message
        .unwrap_or_default()
        .split(' ')
        .take_while(is_prose)
        .collect();
    format!(
        "panic in {}: {}\n{panic}",
        file.unwrap_or_default(),
        words.join(" ")
    )
}

fn parse(line: &str) -> serde_json::Result<Request> {
    let mut deserializer = serde_json::Deserializer::from_str(line);
    deserializer.disable_recursion_limit();
    Request::deserialize(&mut deserializer)
}

fn greet(identity: &Identity) {
    let lists = [CAPABILITIES, identity.capabilities].into_iter();
    let capabilities: Vec<_> = lists.flat_map(str::split_whitespace).collect();
    send(&json!({
        "protocol": 1,
        "name": identity.name,
        "version": identity.version,
        "capabilities": capabilities,
    }));
}

fn send(reply: &impl Serialize) {
    let line = serde_json::to_string(reply).expect("a reply is JSON") + "\n";
    if stdout().write_all(line.as_bytes()).is_err() {
        std::process::exit(1); // The suite has gone.
    }
}
