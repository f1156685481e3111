//! Seeded property tests of decoding, matching and pickup.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rosc::OscType;
use stairwell::control::midi::{self, Decoded, Decoder};
use stairwell::control::osc::{self, Argument, Framing, Message, Pattern};
use stairwell::control::{Binding, Curve, Encoding, MidiControl, Source, Touch, Travel, net};
use stairwell::param::Param;

use crate::support::desk::Desk;
use crate::support::{bundle, message};

fn argument() -> impl Strategy<Value = (OscType, Argument)> {
    prop_oneof![
        (-1e6_f32..1e6).prop_map(|it| (OscType::Float(it), Argument::Number(it))),
        (-1e6_f32..1e6).prop_map(|it| (OscType::Double(it.into()), Argument::Number(it))),
        any::<i32>().prop_map(|it| (OscType::Int(it), Argument::Whole(it))),
        any::<i16>().prop_map(|it| (OscType::Long(it.into()), Argument::Number(it.into()))),
        any::<bool>().prop_map(|it| (OscType::Bool(it), Argument::Whole(it.into()))),
        "[^\0]{0,9}".prop_map(|it| (OscType::String(it.clone()), Argument::Text(it))),
    ]
}

/// A packet, and the messages in it.
fn packet() -> impl Strategy<Value = (Vec<u8>, Vec<Message>)> {
    let lone = ("(/[a-zé]{1,6}){1,3}", vec(argument(), 0..5)).prop_map(|(address, arguments)| {
        let (typed, arguments): (Vec<_>, Vec<_>) = arguments.into_iter().unzip();
        (message(&address, &typed), vec![Message { address, arguments }])
    });
    lone.prop_recursive(4, 24, 4, |inner| {
        vec(inner, 0..4).prop_map(|elements| {
            let (packets, messages): (Vec<_>, Vec<_>) = elements.into_iter().unzip();
            (bundle(&packets), messages.concat())
        })
    })
}

/// The specification, by plain backtracking.
fn matches(pattern: &str, address: &str) -> bool {
    let in_segment = address.find('/').unwrap_or(address.len());
    let after_one =
        |is_wanted: &dyn Fn(char) -> bool, rest| address.starts_with(is_wanted) && matches(rest, &address[1..]);
    match pattern.chars().next() {
        None => address.is_empty(),
        Some('/') if pattern.starts_with("//") => {
            address.match_indices('/').any(|(at, _)| address.starts_with('/') && matches(&pattern[1..], &address[at..]))
        }
        Some('*') => (0..=in_segment).any(|taken| matches(&pattern[1..], &address[taken..])),
        Some('?') => after_one(&|c| c != '/', &pattern[1..]),
        Some('[') => {
            let (class, rest) = pattern[1..].split_once(']').unwrap();
            after_one(&|c| c != '/' && class.replace("a-c", "abc").contains(c) != class.starts_with('!'), rest)
        }
        Some('{') => {
            let (words, rest) = pattern[1..].split_once('}').unwrap();
            words.split(',').any(|word| address.strip_prefix(word).is_some_and(|tail| matches(rest, tail)))
        }
        Some(letter) => after_one(&|c| c == letter, &pattern[1..]),
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::with_cases(512) })]

    #[test]
    fn any_packet_decodes_to_its_messages_in_order((bytes, messages) in packet()) {
        let (decoded, fault) = osc::decode(&bytes);
        prop_assert_eq!((decoded.into_iter().map(|timed| timed.message).collect::<Vec<_>>(), fault), (messages, None));
    }

    #[test]
    fn a_burst_of_feedback_fits_its_bundles_and_keeps_its_order((_, messages) in packet()) {
        let bundles = osc::in_bundles(messages.clone(), 256);
        let read: Vec<_> = bundles.iter().flat_map(|bundle| osc::decode(bundle).0).map(|timed| timed.message).collect();
        prop_assert!(read == messages && bundles.iter().all(|bundle| bundle.len() <= 256));
    }

    #[test]
    fn a_damaged_packet_gives_only_finite_numbers((mut bytes, _) in packet(), damage in vec(any::<(usize, u8)>(), 1..6)) {
        let length = bytes.len();
        damage.into_iter().for_each(|(at, byte)| bytes[at % length] = byte);
        let (decoded, _) = osc::decode(&bytes);
        prop_assert!(decoded.iter().flat_map(|it| &it.message.arguments).filter_map(Argument::number).all(f32::is_finite));
    }

    #[test]
    fn framing_gives_back_each_packet_however_the_stream_is_cut(
        packets in vec(vec(prop_oneof![any::<u8>(), 0xdb_u8..=0xdd, Just(0xc0)], 1..40), 1..5),
        chunk in 1_usize..20,
    ) {
        for framing in [Framing::Sized, Framing::Slip] {
            let bytes: Vec<u8> = packets.iter().flat_map(|packet| framing.wrap(packet)).collect();
            let mut stream = std::io::BufReader::with_capacity(chunk, &bytes[..]);
            let read: Vec<_> = std::iter::from_fn(|| Framing::of(bytes[0]).read(&mut stream).unwrap()).collect();
            prop_assert_eq!(&read, &packets);
        }
    }

    #[test]
    fn only_our_own_names_pass_for_host_and_origin(name in "(localhost|127\\.0\\.0\\.1|[a-z.@]{1,3}){1,2}") {
        let is_ours = ["localhost", "127.0.0.1"].contains(&name.trim_end_matches('.'));
        for fields in [format!("Host: {name}:8001"), format!("Host: localhost\r\nOrigin: http://{name}:8001")] {
            let request = format!("GET / HTTP/1.1\r\n{fields}\r\n\r\n");
            prop_assert_eq!(net::read_request(&mut request.as_bytes(), ([127, 0, 0, 1], 8001).into()).is_ok(), is_ours);
        }
    }

    #[test]
    fn patterns_match_as_plain_backtracking_does(
        pattern in r"(//?(a|b|\*|\*|\?|\[a-c\]|\[!a\]|\[bd\]|\{a,ab\}|\{b,\}){1,3}){1,3}",
        addresses in vec("(/[abd]{1,3}){1,3}", 32),
    ) {
        let compiled = Pattern::new(&pattern).unwrap();
        for address in addresses {
            let end = address.split('/').skip(1).try_fold(compiled.start(), |at, name| at.enter(name));
            prop_assert_eq!(end.is_some_and(|at| at.is_match()), matches(&pattern, &address), "{}", address);
        }
    }

    #[test]
    fn wide_values_decode_to_what_was_sent_and_nothing_between(
        values in vec(0_u16..16384, 1..20),
        control in prop_oneof![(0_u8..32).prop_map(MidiControl::Cc14), (0_u16..16383).prop_map(MidiControl::Nrpn)],
        is_low_first: bool,
    ) {
        let (mut decoder, mut seen) = (Decoder::default(), Vec::new());
        for (at, &value) in (0..).zip(&values) {
            let mut messages = midi::encode(3, control, value);
            let count = messages.len();
            if is_low_first {
                messages.swap(count - 2, count - 1);
            }
            for bytes in messages.iter().flat_map(|bytes| [&bytes[..], &[0xf8]]) {
                seen.extend(decoder.decode(&midi::Message::new(&"port".into(), bytes).unwrap(), f64::from(at) / 500.0, |_| true));
            }
        }
        let sent = |decoded| match decoded {
            Decoded::Gesture(it) if it.source.midi_control() == Some(control) => Some(it.touch),
            _ => None,
        };
        let expected: Vec<_> = values.iter().map(|&value| Touch::Move(f32::from(value) / 16383.0)).collect();
        prop_assert_eq!(seen.into_iter().filter_map(sent).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn each_relative_encoding_reads_back_its_clicks(clicks in -63_i8..=63) {
        let magnitude = clicks.unsigned_abs() | if clicks < 0 { 64 } else { 0 };
        let written = [(Encoding::TwosComplement, clicks as u8 & 127), (Encoding::Offset, (clicks + 64) as u8), (Encoding::SignMagnitude, magnitude)];
        prop_assert_eq!(written.map(|(encoding, value)| encoding.clicks(value)), [clicks; 3]);
    }

    #[test]
    fn feedback_puts_a_fader_where_the_hand_left_it(hand in 0_f32..=1.0, from in 0_f32..3.0, to in 4_f32..9.0, curve in 0_usize..4, invert: bool) {
        let curve = [Curve::Linear, Curve::EaseIn, Curve::EaseOut, Curve::EaseInOut][curve];
        let plain = Binding::new(Source::Osc { address: "/a".into(), argument: 0 }, "/a/b".into());
        let param = Param::real("size", 1.0, "").size_up_to(4.0);
        for range in [[from, to], [to, from]] {
            let travel = Travel::new(&Binding { range: Some(range), curve, invert, ..plain.clone() }, &param);
            prop_assert!((travel.hand(travel.number(hand)) - hand).abs() < 0.002);
        }
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::with_cases(48) })]

    /// Whatever else moves the value, it never goes further than the hand did, and is never crossed uncaught.
    #[test]
    fn pickup_never_jumps_and_never_misses(steps in vec((0_u8..128, proptest::option::weighted(0.2, 0_f32..1.0)), 1..100)) {
        let mut desk = Desk::bound(&["target = '/look/vignette', cc = 1"]);
        let knob = |desk: &Desk| desk.state().number(desk.state().find("/look/vignette").unwrap());
        let mut last: Option<f32> = None;
        for (amount, elsewhere) in steps {
            elsewhere.inspect(|value| desk.set("/look/vignette", &value.to_string()));
            let (before, hand) = (knob(&desk), f32::from(amount) / 127.0);
            desk.midi(&[0xb0, 1, amount]);
            let (after, from) = (knob(&desk), last.replace(hand).unwrap_or(hand));
            prop_assert!(after == before || after == hand);
            prop_assert!((after - before).abs() <= (hand - from).abs().max(0.0201));
            prop_assert!(after == hand || !(from.min(hand)..=from.max(hand)).contains(&before));
        }
    }
}
