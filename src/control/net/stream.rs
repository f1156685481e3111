//! TCP connections, and OSC over them.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpStream};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use crossbeam_channel::{Sender, bounded};
use socket2::{SockRef, TcpKeepalive};

use super::peer::Route;
use super::{Event, Host, PATIENCE, Peer, Transport};
use crate::control::osc::Framing;

const MAX_WAITING_FRAMES: usize = 8192;
/// A tablet that leaves the Wi-Fi says no goodbye, and must not keep its place.
const KEEPALIVE: Duration = Duration::from_secs(20);

/// Reading from it waits for data, but fails once its sender is no longer let in or its deadline has passed.
pub(super) struct Connection {
    pub socket: TcpStream,
    pub host: Arc<dyn Host>,
    pub deadline: Option<Instant>,
    from: SocketAddr,
    door: Weak<()>,
}

pub(super) fn is_timeout(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted)
}

impl Connection {
    pub fn new(socket: TcpStream, from: SocketAddr, host: Arc<dyn Host>, door: Weak<()>) -> io::Result<Self> {
        socket.set_nonblocking(false)?;
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(PATIENCE))?;
        SockRef::from(&socket).set_tcp_keepalive(&TcpKeepalive::new().with_time(KEEPALIVE))?;
        Ok(Self { socket, host, deadline: None, from, door })
    }

    /// Starts a writer, so that nobody waits for a peer that is slow to read.
    pub fn answered(&self, transport: Transport) -> io::Result<(Peer, Sender<Vec<u8>>)> {
        let (queue, frames) = bounded::<Vec<u8>>(MAX_WAITING_FRAMES);
        let mut socket = self.socket.try_clone()?;
        thread::Builder::new().name("answers".into()).spawn(move || {
            frames.iter().try_for_each(|first| {
                let batch: Vec<Vec<u8>> = [first].into_iter().chain(frames.try_iter().take(256)).collect();
                socket.write_all(&batch.concat())
            })
        })?;
        Ok((Peer { address: self.from, transport, route: Route::Queue(queue.clone()) }, queue))
    }

    /// Ends the writer too, after a moment for its last words.
    pub fn hang_up(&self, peer: Peer, fault: Option<String>) {
        self.host.deliver(Event::Left(peer, fault));
        thread::sleep(PATIENCE / 4);
        self.socket.shutdown(Shutdown::Both).ok();
    }
}

impl Read for Connection {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let is_late = self.deadline.is_some_and(|deadline| Instant::now() > deadline);
            if is_late || self.door.strong_count() == 0 || !self.host.admits(self.from.ip()) {
                return Err(ErrorKind::ConnectionAborted.into());
            }
            match self.socket.read(buffer) {
                Err(error) if is_timeout(&error) => {}
                outcome => return outcome,
            }
        }
    }
}

/// What is not OSC ends the connection, so nothing can be smuggled in behind another protocol's greeting.
pub(super) fn serve_osc(connection: Connection) -> io::Result<()> {
    let mut stream = BufReader::new(connection);
    let Some(framing) = stream.fill_buf()?.first().map(|&byte| Framing::of(byte)) else { return Ok(()) };
    let (peer, _) = stream.get_ref().answered(Transport::Tcp(framing))?;
    let fault = loop {
        match framing.read(&mut stream) {
            Ok(Some(packet)) if matches!(packet[0], b'/' | b'#') => {
                stream.get_ref().host.deliver(Event::Packet(peer.clone(), packet, SystemTime::now()));
            }
            Ok(Some(_)) => break Some("a packet is not OSC".into()),
            Err(error) if error.kind() == ErrorKind::InvalidData => break Some(error.to_string()),
            Ok(None) | Err(_) => break None,
        }
    };
    stream.get_ref().hang_up(peer, fault);
    Ok(())
}
