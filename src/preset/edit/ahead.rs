//! Parsing a preset's text and freeing the document are most of an edit's cost, so both are done aside.

use std::sync::Arc;
use std::thread::{self, JoinHandle};

use toml_edit::DocumentMut;

use crate::preset::Preset;

/// The document for the next edit. It runs one thread at most, and holds two documents at most.
#[derive(Default)]
pub struct ParsedAhead {
    next: Option<(Arc<Preset>, JoinHandle<DocumentMut>)>,
    /// The last edit's, for the next thread to free.
    pub(super) spent: Option<DocumentMut>,
}

impl ParsedAhead {
    /// Starts on this preset's document, unless that is in hand or another is still being parsed.
    pub fn prepare(&mut self, preset: &Arc<Preset>) {
        if self.next.as_ref().is_some_and(|(of, thread)| Arc::ptr_eq(of, preset) || !thread.is_finished()) {
            return;
        }
        let (stale, wanted) = (std::mem::take(self), preset.clone());
        let thread = thread::Builder::new().name("parser".into()).spawn(move || {
            drop(stale);
            document_of(&wanted)
        });
        self.next = thread.ok().map(|thread| (preset.clone(), thread));
    }

    /// Parses it now if it was not prepared.
    pub(super) fn take(&mut self, preset: &Arc<Preset>) -> DocumentMut {
        let prepared = self.next.take_if(|(of, _)| Arc::ptr_eq(of, preset));
        prepared.and_then(|(_, thread)| thread.join().ok()).unwrap_or_else(|| document_of(preset))
    }
}

pub(super) fn document_of(preset: &Preset) -> DocumentMut {
    preset.source.parse().expect("a preset's text has been parsed before")
}
