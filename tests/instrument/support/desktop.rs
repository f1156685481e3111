//! An X server with two displays and a window manager.

use std::ffi::CString;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use x11_dl::xfixes;
use x11_dl::xlib::{Display, Xlib};
use x11_dl::xss::Xss;

use super::Folder;
use super::servers::{Process, eventually};

const SERVER: &str = include_str!("xorg.conf");

pub struct Desktop {
    pub name: String,
    _manager: Process,
    _server: Process,
    _folder: Folder,
}

impl Desktop {
    /// `DUMMY0` is 320x240, and `DUMMY1` is unplugged.
    pub fn start() -> Self {
        let folder = Folder::with(&[("xorg.conf", SERVER), ("none/.keep", "")]);
        let mut xorg = Command::new("/usr/lib/xorg/Xorg");
        xorg.args(
            "-displayfd 1 -nolisten tcp -noreset -novtswitch -sharevts -config xorg.conf -configdir none -logfile log"
                .split(' '),
        );
        let mut server = Process::start(
            xorg.current_dir(folder.path("")).stdout(Stdio::piped()).stderr(Stdio::null()),
            "xserver-xorg-core",
        );
        let number = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next();
        let name = format!(":{}", number.unwrap_or_else(|| panic!("{}", folder.read("log"))).unwrap());
        let mut openbox = Command::new("openbox");
        openbox
            .args(["--sm-disable", "--startup", "touch managed"])
            .env("DISPLAY", &name)
            .env("HOME", folder.path(""))
            .current_dir(folder.path(""));
        let manager = Process::start(openbox.stdout(Stdio::null()).stderr(Stdio::null()), "openbox");
        eventually(|| folder.path("managed").exists().then_some(()).ok_or("openbox has not started".into()));
        let desktop = Self { name, _manager: manager, _server: server, _folder: folder };
        for line in [
            "--newmode laptop 5.76 320 340 360 384 240 242 244 250",
            "--newmode projector 2.4 240 260 280 320 100 105 110 125",
            "--addmode DUMMY0 laptop",
            "--addmode DUMMY1 projector",
            "--output DUMMY0 --mode laptop --output DUMMY1 --off",
        ] {
            desktop.run(&format!("xrandr {line}")).unwrap();
        }
        desktop
    }

    pub fn run(&self, line: &str) -> Result<String, String> {
        let mut words = line.split(' ');
        let output = Command::new(words.next().unwrap()).args(words).env("DISPLAY", &self.name).output().unwrap();
        let [out, error] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        if output.status.success() { Ok(out) } else { Err(error) }
    }

    /// `DUMMY1`, which is 240x100, to the right of the other.
    pub fn plug_projector(&self, is_in: bool) {
        self.run(&format!("xrandr --output DUMMY1 {}", if is_in { "--mode projector --pos 320x0" } else { "--off" }))
            .unwrap();
    }

    fn ask<T>(&self, question: impl FnOnce(&Xlib, *mut Display) -> T) -> T {
        let (xlib, name) = (Xlib::open().unwrap(), CString::new(&*self.name).unwrap());
        // SAFETY: the name is a C string, and the display is closed once, after its last use.
        unsafe {
            let display = (xlib.XOpenDisplay)(name.as_ptr());
            assert!(!display.is_null());
            let answer = question(&xlib, display);
            (xlib.XCloseDisplay)(display);
            answer
        }
    }

    pub fn shows_cursor(&self) -> bool {
        let fixes = xfixes::Xlib::open().expect("install libxfixes3");
        // SAFETY: the display is open, and the image has as many pixels as it says.
        self.ask(|_, display| unsafe {
            let image = &*(fixes.XFixesGetCursorImage)(display);
            std::slice::from_raw_parts(image.pixels, usize::from(image.width * image.height)).iter().any(|&it| it != 0)
        })
    }

    /// What the screen saver goes by.
    pub fn idle_milliseconds(&self) -> u64 {
        let saver = Xss::open().expect("install libxss1");
        // SAFETY: the display is open, and the answer has its room.
        self.ask(|xlib, display| unsafe {
            let info = (saver.XScreenSaverAllocInfo)();
            (saver.XScreenSaverQueryInfo)(display, (xlib.XDefaultRootWindow)(display), info);
            (*info).idle
        })
    }

    /// Waits for the window's geometry, as xdotool gives it, to have all these.
    #[track_caller]
    pub fn has_window(&self, wanted: &[&str]) {
        eventually(|| {
            let found = self.run("xdotool search --name ^Stairwell$ getwindowgeometry")?;
            wanted.iter().all(|part| found.contains(part)).then_some(()).ok_or(found)
        });
    }
}
