//! Someone who has sent something, and the way back to them.

use std::fmt;
use std::net::{SocketAddr, UdpSocket};
use std::sync::Weak;

use crossbeam_channel::Sender;
use tungstenite::protocol::frame::Frame;
use tungstenite::protocol::frame::coding::{Data, OpCode};

use crate::control::osc::{self, Framing, Message};

/// Small enough not to be split on any usual network.
const BUNDLE_SIZE: usize = 1200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transport {
    Udp,
    Tcp(Framing),
    WebSocket,
}

#[derive(Clone, Debug)]
pub(super) enum Route {
    /// Answers leave by the socket that was asked, for as long as it is open.
    Socket(Weak<UdpSocket>),
    /// The frames that wait for the connection's writer.
    Queue(Sender<Vec<u8>>),
}

#[derive(Clone, Debug)]
pub struct Peer {
    pub address: SocketAddr,
    pub transport: Transport,
    pub(super) route: Route,
}

/// What is sent to a peer.
#[derive(Clone, Debug, PartialEq)]
pub enum Reply {
    Osc(Message),
    /// Sent in bundles, since each packet costs Wi-Fi about as much whatever its size.
    Burst(Vec<Message>),
    /// Tells an OSCQuery client to read this part of the tree again.
    PathChanged(String),
}

impl PartialEq for Peer {
    fn eq(&self, other: &Self) -> bool {
        self.address == other.address && self.transport == other.transport
    }
}

impl Peer {
    /// One with no way back, for an engine that runs without a network.
    pub fn detached(address: SocketAddr, transport: Transport) -> Self {
        Self { address, transport, route: Route::Socket(Weak::new()) }
    }

    pub fn at_port(&self, port: u16) -> Self {
        Self { address: SocketAddr::new(self.address.ip(), port), ..self.clone() }
    }

    /// Whether it has taken most of what it was sent.
    pub fn keeps_up(&self) -> bool {
        match &self.route {
            Route::Socket(_) => true,
            Route::Queue(queue) => queue.len() < queue.capacity().unwrap_or(0) / 2,
        }
    }

    /// A connection that does not read loses what does not fit.
    pub fn send(&self, reply: Reply) {
        match reply {
            Reply::Osc(message) => self.send_packet(message.encode(), Data::Binary),
            Reply::Burst(messages) => {
                osc::in_bundles(messages, BUNDLE_SIZE)
                    .into_iter()
                    .for_each(|bundle| self.send_packet(bundle, Data::Binary));
            }
            Reply::PathChanged(path) => {
                let notice = serde_json::json!({ "COMMAND": "PATH_CHANGED", "DATA": path });
                self.send_packet(notice.to_string().into(), Data::Text);
            }
        }
    }

    fn send_packet(&self, packet: Vec<u8>, kind: Data) {
        let frame = match self.transport {
            Transport::Udp => packet,
            Transport::Tcp(framing) => framing.wrap(&packet),
            Transport::WebSocket => {
                let mut frame = Vec::new();
                Frame::message(packet, OpCode::Data(kind), true).format(&mut frame).expect("memory takes any frame");
                frame
            }
        };
        match &self.route {
            Route::Socket(socket) => drop(socket.upgrade().map(|socket| socket.send_to(&frame, self.address))),
            Route::Queue(queue) => drop(queue.try_send(frame)),
        }
    }
}

impl fmt::Display for Peer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let way = match self.transport {
            Transport::Udp => "",
            Transport::Tcp(_) => " TCP",
            Transport::WebSocket => " WS",
        };
        write!(f, "{}{way}", self.address.ip())
    }
}
