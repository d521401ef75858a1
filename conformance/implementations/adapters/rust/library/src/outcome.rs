//! The reply to a case, and the record of patterns, folds and events that goes into it.

use std::cell::RefCell;

use serde::Serialize;

use crate::dialect::CAST;
use crate::{Ir, Origin, tree};

const TRACED_CASTS: usize = 8;

#[derive(Default, Serialize)]
pub struct Outcome {
    status: &'static str,
    failure: Option<&'static str>,
    message: String,
    ir: Option<tree::Op>,
    verifies: Option<bool>,
    diagnostic: String,
    pub faulty_op: Option<String>,
    pub changed: Option<bool>,
    pub all_erased: Option<bool>,
    trace: Vec<Attempt>,
    events: Vec<Event>,
}

impl Outcome {
    pub fn success() -> Self {
        Self::of("success", "")
    }

    /// `class` is one of the protocol's, such as `dominance` or `illegal-op`.
    pub fn failure(class: &'static str, message: impl ToString) -> Self {
        Self {
            failure: Some(class),
            ..Self::of("failure", message)
        }
    }

    pub fn fatal(message: impl ToString) -> Self {
        Self::of("fatal", message)
    }

    pub fn unsupported(message: impl ToString) -> Self {
        Self::of("unsupported", message)
    }

    fn of(status: &'static str, message: impl ToString) -> Self {
        Self {
            status,
            message: message.to_string(),
            ..Self::default()
        }
    }

    /// Adds the IR, and the complaint of the framework's verifier if it has one.
    pub fn with_ir<I: Ir>(mut self, ir: &I, module: I::Op, complaint: Option<String>) -> Self {
        self.ir = tree::store(ir, module);
        let dangling = self
            .ir
            .is_none()
            .then(|| "the IR uses a value or a block that is gone".into());
        let complaint = complaint.or(dangling);
        self.verifies = Some(complaint.is_none());
        self.diagnostic = complaint.unwrap_or_default();
        self
    }

    pub(crate) fn with_record(self) -> Self {
        Self {
            trace: TRACE.take(),
            events: EVENTS.take(),
            ..self
        }
    }
}

#[derive(Default, Serialize)]
pub(crate) struct Attempt {
    pub pattern: Option<String>,
    pub op: String,
    pub name: String,
    pub result: &'static str,
    pub operands: Vec<TracedValue>,
    pub adaptor: Vec<Vec<TracedValue>>,
    pub replacements: Vec<Replacement>,
}

#[derive(Serialize)]
pub(crate) struct Replacement {
    pub old: TracedValue,
    pub new: Vec<TracedValue>,
}

#[derive(Serialize)]
pub(crate) struct TracedValue {
    id: String,
    index: usize,
    r#type: String,
    argument: bool,
    inputs: Option<Vec<TracedValue>>,
}

#[derive(Serialize)]
struct Event {
    kind: &'static str,
    op: String,
    name: String,
}

// A framework hands a folder nothing but its op, so the record cannot be passed along.
thread_local! {
    static TRACE: RefCell<Vec<Attempt>> = RefCell::default();
    static EVENTS: RefCell<Vec<Event>> = RefCell::default();
}

pub(crate) fn record(attempt: Attempt) {
    TRACE.with_borrow_mut(|trace| trace.push(attempt));
}

/// Records what the framework's listener heard.
pub fn record_event(kind: &'static str, op: String, name: String) {
    EVENTS.with_borrow_mut(|events| events.push(Event { kind, op, name }));
}

pub(crate) fn traced<I: Ir>(ir: &I, value: I::Value) -> TracedValue {
    traced_through(ir, value, TRACED_CASTS)
}

fn traced_through<I: Ir>(ir: &I, value: I::Value, casts: usize) -> TracedValue {
    let (id, index, definer) = match ir.origin(value) {
        Origin::Result { op, index } => (ir.id(op), index, Some(op)),
        Origin::Argument { id, index } => (id, index, None),
    };
    let cast = definer.filter(|&op| ir.name(op) == CAST && ir.entries(op).attributes.is_empty());
    let inputs = cast.map(|op| {
        let operands = ir.operands(op).into_iter().filter(|_| casts > 0);
        operands
            .map(|input| traced_through(ir, input, casts - 1))
            .collect()
    });
    TracedValue {
        id,
        index,
        r#type: ir.type_of(value),
        argument: definer.is_none(),
        inputs,
    }
}
