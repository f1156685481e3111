//! The way out to the terminal, on a thread of its own. A terminal that has stopped reading, as over a
//! dead link, must not hold up the keys: the window's come the same way.

use std::cell::RefCell;
use std::io::{self, Write};
use std::rc::Rc;
use std::thread;
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender, unbounded};

/// Collects what the next [`Outlet::send`] takes.
#[derive(Clone, Default)]
pub struct Page(Rc<RefCell<Vec<u8>>>);

impl Write for Page {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct Outlet {
    pub page: Page,
    pages: Sender<Vec<u8>>,
    outcomes: Receiver<io::Result<()>>,
    unwritten: usize,
}

impl Outlet {
    pub fn new() -> io::Result<Self> {
        let ((pages, waiting), (tell, outcomes)) = (unbounded::<Vec<u8>>(), unbounded());
        let write = move |bytes: Vec<u8>| tell.send(io::stdout().write_all(&bytes).and_then(|()| io::stdout().flush()));
        thread::Builder::new().name("screen".into()).spawn(move || waiting.into_iter().try_for_each(write))?;
        Ok(Self { page: Page::default(), pages, outcomes, unwritten: 0 })
    }

    pub fn send(&mut self) {
        self.unwritten += usize::from(self.pages.send(self.page.0.take()).is_ok());
    }

    /// Whether the terminal has taken all that was sent, after waiting no longer than this for each page.
    pub fn is_clear_within(&mut self, patience: Duration) -> io::Result<bool> {
        while self.unwritten > 0
            && let Ok(outcome) = self.outcomes.recv_timeout(patience)
        {
            self.unwritten -= 1;
            outcome?;
        }
        Ok(self.unwritten == 0)
    }
}
