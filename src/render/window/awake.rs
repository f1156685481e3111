//! Keeps the screen saver off and the machine from sleeping, for as long as an [`Awake`] lasts.

#[cfg(unix)]
use std::process::{Child, Command, Stdio};

/// It holds the lock until `cat` ends, which it does when its input closes: even if this process is killed.
#[cfg(target_os = "macos")]
const INHIBITOR: &[&str] = &["caffeinate", "-di", "cat"];
#[cfg(all(unix, not(target_os = "macos")))]
const INHIBITOR: &[&str] = &["systemd-inhibit", "--what=idle:sleep", "--who=Stairwell", "--why=A show is on", "cat"];

#[cfg(windows)]
#[link(name = "kernel32")]
unsafe extern "system" {
    safe fn SetThreadExecutionState(flags: u32) -> u32;
}

pub struct Awake {
    #[cfg(unix)]
    inhibitor: Option<Child>,
    #[cfg(target_os = "linux")]
    x11: Option<(x11_dl::xlib::Xlib, *mut x11_dl::xlib::Display)>,
}

impl Awake {
    pub fn new() -> Self {
        Self {
            #[cfg(unix)]
            inhibitor: Command::new(INHIBITOR[0])
                .args(&INHIBITOR[1..])
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .spawn()
                .ok(),
            #[cfg(target_os = "linux")]
            x11: x11_dl::xlib::Xlib::open().ok().and_then(|xlib| {
                // SAFETY: a null name stands for the usual display.
                let display = unsafe { (xlib.XOpenDisplay)(std::ptr::null()) };
                (!display.is_null()).then_some((xlib, display))
            }),
        }
    }

    /// Sets the system's idle time back to nothing.
    pub fn keep_up(&mut self) {
        #[cfg(target_os = "linux")]
        if let Some((xlib, display)) = &self.x11 {
            // SAFETY: the display is open, and only this thread uses it.
            unsafe { [(xlib.XResetScreenSaver)(*display), (xlib.XFlush)(*display)] };
        }
        #[cfg(windows)]
        {
            const SYSTEM_AND_DISPLAY: u32 = 3;
            SetThreadExecutionState(SYSTEM_AND_DISPLAY);
        }
    }
}

#[cfg(unix)]
impl Drop for Awake {
    fn drop(&mut self) {
        #[cfg(target_os = "linux")]
        if let Some((xlib, display)) = &self.x11 {
            // SAFETY: it is open, and is not used again.
            unsafe { (xlib.XCloseDisplay)(*display) };
        }
        // Waiting closes its input. That is done aside, in case the system's bus is slow.
        self.inhibitor.take().map(|mut child| std::thread::spawn(move || child.wait()));
    }
}
