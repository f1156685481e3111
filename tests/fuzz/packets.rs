//! Gives the same bytes to everything that reads from a socket or a MIDI port.
#![no_main]
#![allow(dead_code, unused_imports)]

#[path = "../../src/control"]
mod control {
    pub mod osc;
    mod source;
    pub mod midi {
        pub mod decode;
        mod message;
        pub use message::Message;
    }
    pub mod net {
        pub mod request;
    }
    pub use source::*;
}

use std::time::SystemTime;

use control::midi::decode::{Decoded, Decoder};
use control::osc::{self, Argument, Framing, Pattern};
use control::{Touch, midi, net};

fn packet(bytes: &[u8]) {
    for timed in osc::decode(bytes).0 {
        assert!(timed.seconds_after(SystemTime::UNIX_EPOCH).is_finite());
        assert!(timed.message.arguments.iter().filter_map(Argument::number).all(f32::is_finite));
        if let Ok(pattern) = Pattern::new(&timed.message.address) {
            let long = "_".repeat(127);
            for names in [["temple", "edge_radius", "x"], ["é_", &long, ""]] {
                names.into_iter().try_fold(pattern.start(), |at, name| at.enter(name)).map(|at| at.is_match());
            }
        }
        if timed.message.arguments.len() < 256 {
            assert_eq!(osc::decode(&timed.message.clone().encode()).0[0].message, timed.message);
        }
    }
}

fn midi_stream(bytes: &[u8]) {
    let (mut decoder, port, mut now) = (Decoder::default(), "port".into(), 0.0);
    for chunk in bytes.chunks_exact(4) {
        now += f64::from(chunk[3]) / 500.0;
        let message = midi::Message::new(&port, &chunk[..usize::from(chunk[3] % 4)]).unwrap();
        for decoded in [decoder.due(now), decoder.decode(&message, now, |_| true)].concat() {
            if let Decoded::Gesture(gesture) = decoded
                && let Touch::Move(share) | Touch::Press(share) = gesture.touch
            {
                assert!((0.0..=1.0).contains(&share));
            }
        }
        decoder.due(now);
        assert!(decoder.deadline().is_none_or(|deadline| deadline > now), "it would spin");
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    packet(bytes);
    for framing in [Framing::Sized, Framing::Slip] {
        let mut stream = bytes;
        while let Ok(Some(frame)) = framing.read(&mut stream) {
            assert_eq!(framing.read(&mut &framing.wrap(&frame)[..]).unwrap().as_ref(), Some(&frame));
        }
    }
    net::request::read_request(&mut &*bytes, ([127, 0, 0, 1], 8001).into()).ok();
    midi_stream(bytes);
});
