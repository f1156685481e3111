//! Lines, words and numbers of the text formats, which run to gigabytes.

use std::borrow::Cow;

use glam::Vec3;

use crate::files::Progress;

pub const NOT_A_NUMBER: &str = "a coordinate is missing or not a number";
const LINES_PER_REPORT: usize = 1 << 16;

/// Without its byte order mark, and in UTF-8 if that marked another encoding.
pub fn unmarked(bytes: &[u8]) -> Cow<'_, [u8]> {
    match encoding_rs::Encoding::for_bom(bytes) {
        Some((encoding, _)) => Cow::Owned(encoding.decode(bytes).0.into_owned().into_bytes()),
        None => Cow::Borrowed(bytes),
    }
}

/// Takes one line off the front, whichever system's ending it has.
pub fn take_line<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let end = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
    let (line, after) = (!rest.is_empty()).then(|| rest.split_at(end))?;
    *rest = after.strip_prefix(b"\r\n").or(after.get(1..)).unwrap_or_default();
    Some(line.trim_ascii())
}

/// The lines that are not blank, trimmed, each after its number.
pub fn lines<'a>(text: &'a [u8], progress: Progress<'a>) -> impl Iterator<Item = (usize, &'a [u8])> {
    let (mut rest, mut number) = (text, 0);
    let next = move || {
        number += 1;
        if number % LINES_PER_REPORT == 0 {
            progress(1.0 - rest.len() as f32 / text.len() as f32);
        }
        Some((number, take_line(&mut rest)?))
    };
    std::iter::from_fn(next).filter(|(_, line)| !line.is_empty())
}

/// The words of a line, up to any comment.
pub fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    let statement = &line[..memchr::memchr(b'#', line).unwrap_or(line.len())];
    statement.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

pub fn number(word: Option<&[u8]>) -> Option<f32> {
    fast_float2::parse(word?).ok()
}

pub fn vector<'a>(words: &mut impl Iterator<Item = &'a [u8]>) -> Option<Vec3> {
    Some(Vec3::new(number(words.next())?, number(words.next())?, number(words.next())?))
}

/// What follows a line's first word, as a name that may have spaces in it.
pub fn argument(line: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(line[line.iter().position(u8::is_ascii_whitespace).unwrap_or(line.len())..].trim_ascii())
}
