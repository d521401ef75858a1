//! Neither a location nor a type of midenc-hir can hold text, so each holds a position in a table.
//! An id is a span, which the drivers pass on and erase as MLIR's do with a location.

use std::cell::RefCell;

use midenc_hir::diagnostics::SourceId;
use midenc_hir::{ArrayType, SourceSpan, Type};

thread_local! {
    static TEXTS: RefCell<Vec<String>> = RefCell::default();
}

pub fn clear() {
    TEXTS.take();
}

fn position(text: &str) -> usize {
    TEXTS.with_borrow_mut(|texts| {
        let known = texts.iter().position(|each| each == text);
        known.unwrap_or_else(|| {
            texts.push(text.into());
            texts.len() - 1
        })
    })
}

fn at(position: usize) -> String {
    TEXTS.with_borrow(|texts| texts[position].clone())
}

pub fn span(id: &str) -> SourceSpan {
    SourceSpan::at(SourceId::new(0), position(id) as u32)
}

pub fn id(span: SourceSpan) -> String {
    if span.source_id() != SourceId::new(0) {
        return String::new();
    }
    at(span.start().to_usize())
}

pub fn ty(text: &str) -> Type {
    ArrayType::new(Type::I8, position(text)).into()
}

pub fn types(texts: &[String]) -> Vec<Type> {
    texts.iter().map(|text| ty(text)).collect()
}

pub fn of_type(ty: &Type) -> String {
    let Type::Array(array) = ty else {
        unreachable!("cases have no other type");
    };
    at(array.len())
}
