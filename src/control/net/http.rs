//! OSCQuery's two transports: HTTP for reading the tree, and a WebSocket for following and playing it.

use std::io::{self, Read, Write};
use std::net::SocketAddr;
use std::time::{Duration, Instant, SystemTime};

use crossbeam_channel::Sender;
use serde_json::{Value, json};
use tungstenite::handshake::server::{Response, write_response};
use tungstenite::http::{StatusCode, header};
use tungstenite::protocol::{Role, WebSocketConfig};
use tungstenite::{Message, WebSocket};

use super::request::{OPTIONAL_ATTRIBUTES, Query, read_request};
use super::stream::Connection;
use super::{Event, Host, Transport};
use crate::control::osc::MAX_FRAME;

/// For a client to send its request, and to take each part of the answer.
const REQUEST_TIME: Duration = Duration::from_secs(5);

pub(super) fn serve(mut connection: Connection) -> io::Result<()> {
    let local = connection.socket.local_addr()?;
    connection.deadline = Some(Instant::now() + REQUEST_TIME);
    connection.socket.set_write_timeout(Some(REQUEST_TIME))?;
    let answer = match read_request(&mut connection, local) {
        Ok(Query::WebSocket(response, early)) => return converse(connection, &response, early),
        Ok(Query::HostInfo) => Ok(host_info(local)),
        Ok(Query::Tree(address, attribute)) => look_up(&*connection.host, &address, attribute.as_deref()),
        Err(status) => Err(status),
    };
    let (status, body) = match answer {
        Ok(found) => (StatusCode::OK, found.to_string()),
        Err(status @ StatusCode::NO_CONTENT) => (status, String::new()),
        Err(status) => (status, json!({ "ERROR": status.canonical_reason() }).to_string()),
    };
    let response = Response::builder()
        .status(status)
        .header(header::CONTENT_TYPE, "application/json")
        .header(header::CONTENT_LENGTH, body.len())
        .header(header::X_CONTENT_TYPE_OPTIONS, "nosniff")
        .header(header::CACHE_CONTROL, "no-store")
        .header(header::CONNECTION, "close");
    let mut bytes = Vec::new();
    write_response(&mut bytes, &response.body(()).map_err(io::Error::other)?).map_err(io::Error::other)?;
    connection.socket.write_all(&[bytes, body.into()].concat())
}

fn host_info(local: SocketAddr) -> Value {
    let extensions = OPTIONAL_ATTRIBUTES.into_iter().chain(["LISTEN", "PATH_CHANGED"]).map(|name| (name, true));
    json!({
        "NAME": "Stairwell",
        "EXTENSIONS": Value::from_iter(extensions),
        "OSC_IP": local.ip().to_string(),
        "OSC_PORT": local.port() - 1,
        "OSC_TRANSPORT": "UDP",
        "WS_PORT": local.port(),
    })
}

fn look_up(host: &dyn Host, address: &str, attribute: Option<&str>) -> Result<Value, StatusCode> {
    let with_contents = attribute.is_none_or(|name| name == "CONTENTS");
    let mut node = host.describe(address, with_contents).ok_or(StatusCode::NOT_FOUND)?;
    let Some(name) = attribute else { return Ok(node) };
    match node.get_mut(name) {
        Some(found) => Ok(json!({ name: found.take() })),
        None if name == "VALUE" => Err(StatusCode::NO_CONTENT),
        None => Ok(json!({})),
    }
}

/// The WebSocket's own frames, such as pongs, join the queue of answers, so that no two are ever interleaved.
struct Duplex(Connection, Sender<Vec<u8>>);

impl Read for Duplex {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Write for Duplex {
    fn write(&mut self, frames: &[u8]) -> io::Result<usize> {
        self.1.try_send(frames.into()).ok();
        Ok(frames.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn converse(mut connection: Connection, handshake: &Response, early: Vec<u8>) -> io::Result<()> {
    let mut greeting = Vec::new();
    write_response(&mut greeting, handshake).map_err(io::Error::other)?;
    connection.socket.write_all(&greeting)?;
    connection.socket.set_write_timeout(None)?;
    connection.deadline = None;
    let ((peer, queue), host) = (connection.answered(Transport::WebSocket)?, connection.host.clone());
    let limits = WebSocketConfig::default().max_message_size(Some(MAX_FRAME)).max_frame_size(Some(MAX_FRAME));
    let mut socket = WebSocket::from_partially_read(Duplex(connection, queue), early, Role::Server, Some(limits));
    host.deliver(Event::Joined(peer.clone()));
    let fault = loop {
        match socket.read() {
            Ok(Message::Binary(packet)) => host.deliver(Event::Packet(peer.clone(), packet.into(), SystemTime::now())),
            Ok(Message::Text(text)) => {
                let order: Value = serde_json::from_str(&text).unwrap_or_default();
                if let (Some(command @ ("LISTEN" | "IGNORE")), Some(address)) =
                    (order["COMMAND"].as_str(), order["DATA"].as_str())
                {
                    host.deliver(Event::Listen(peer.clone(), address.into(), command == "LISTEN"));
                }
            }
            Ok(_) => {}
            Err(tungstenite::Error::Capacity(_)) => {
                break Some(format!("a message may have at most {MAX_FRAME} bytes"));
            }
            Err(_) => break None,
        }
    };
    socket.get_ref().0.hang_up(peer, fault);
    Ok(())
}
