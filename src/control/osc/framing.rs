//! Packets in a stream of bytes.

use std::io::{self, BufRead, ErrorKind, Read};

/// As much as a datagram holds.
pub const MAX_FRAME: usize = 65_535;

const END: u8 = 0xc0;
const ESCAPE: u8 = 0xdb;
const ESCAPED_END: u8 = 0xdc;
const ESCAPED_ESCAPE: u8 = 0xdd;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Framing {
    /// OSC 1.0: each packet follows its size.
    Sized,
    /// OSC 1.1.
    Slip,
}

fn refusal(cause: impl Into<String>) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, cause.into())
}

fn too_long() -> io::Error {
    refusal(format!("a packet may have at most {MAX_FRAME} bytes"))
}

impl Framing {
    /// Some senders leave out SLIP's leading mark. No size within the limit starts with any of these bytes.
    pub fn of(first_byte: u8) -> Self {
        if matches!(first_byte, END | b'/' | b'#') { Self::Slip } else { Self::Sized }
    }

    /// The next packet; `None` at the end of the stream. Errors of the kind `InvalidData` are the sender's fault.
    pub fn read(self, stream: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
        while !stream.fill_buf()?.is_empty() {
            let packet = if self == Self::Sized { read_sized(stream)? } else { read_slip(stream)? };
            if !packet.is_empty() {
                return Ok(Some(packet));
            }
        }
        Ok(None)
    }

    pub fn wrap(self, packet: &[u8]) -> Vec<u8> {
        if self == Self::Sized {
            return [&(packet.len() as u32).to_be_bytes(), packet].concat();
        }
        let mut frame = vec![END];
        for &byte in packet {
            match byte {
                END => frame.extend([ESCAPE, ESCAPED_END]),
                ESCAPE => frame.extend([ESCAPE, ESCAPED_ESCAPE]),
                _ => frame.push(byte),
            }
        }
        frame.push(END);
        frame
    }
}

fn read_sized(stream: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut size = [0; 4];
    stream.read_exact(&mut size)?;
    let mut packet =
        vec![0; Some(u32::from_be_bytes(size) as usize).filter(|&size| size <= MAX_FRAME).ok_or_else(too_long)?];
    stream.read_exact(&mut packet)?;
    Ok(packet)
}

fn read_slip(stream: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let (mut frame, longest) = (Vec::new(), 2 * MAX_FRAME + 1);
    let length = stream.take(longest as u64).read_until(END, &mut frame)?;
    if frame.pop() != Some(END) {
        return Err(if length == longest { too_long() } else { ErrorKind::UnexpectedEof.into() });
    }
    let (mut bytes, mut packet) = (frame.iter(), Vec::with_capacity(frame.len()));
    while let Some(&byte) = bytes.next() {
        packet.push(match (byte == ESCAPE).then(|| bytes.next()) {
            None => byte,
            Some(Some(&ESCAPED_END)) => END,
            Some(Some(&ESCAPED_ESCAPE)) => ESCAPE,
            Some(_) => return Err(refusal("a SLIP escape is malformed")),
        });
    }
    Some(packet).filter(|packet| packet.len() <= MAX_FRAME).ok_or_else(too_long)
}
