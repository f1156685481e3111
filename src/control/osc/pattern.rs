//! OSC address patterns: `?`, `*`, `[a-z]`, `[!a]`, `{a,b}` and `//`, whatever the case or underscores.
//!
//! Matching carries the set of all places reached so far, as bits, so it never backtracks.

use std::ops::RangeInclusive;

const MAX_SEGMENTS: usize = 16;

#[derive(Debug)]
enum Token {
    AnyRun,
    One { ranges: Vec<RangeInclusive<char>>, negated: bool },
    Words(Vec<Vec<char>>),
}

/// Each segment's tokens; none for the gap in `//`, which stands for any number of segments.
#[derive(Debug)]
pub struct Pattern(Vec<Vec<Token>>);

/// How far a pattern has come along an address.
#[derive(Clone, Copy)]
pub struct Progress<'a> {
    segments: &'a [Vec<Token>],
    reached: u32,
}

impl Pattern {
    pub fn is_one(address: &str) -> bool {
        address.contains(['*', '?', '[', '{']) || address.contains("//")
    }

    pub fn new(address: &str) -> Result<Self, String> {
        let segments: Vec<_> = address.split('/').skip(1).map(tokens).collect::<Result<_, _>>()?;
        if segments.len() > MAX_SEGMENTS {
            return Err(format!("a pattern may have at most {MAX_SEGMENTS} parts"));
        }
        Ok(Self(segments))
    }

    pub fn start(&self) -> Progress<'_> {
        Progress { segments: &self.0, reached: 1 }
    }
}

impl Progress<'_> {
    /// Goes one segment down the address; `None` if nothing below can match.
    pub fn enter(self, name: &str) -> Option<Self> {
        let name: Vec<char> = name.chars().map(lower).collect();
        let (mut here, mut reached) = (self.reached, 0);
        for (index, tokens) in self.segments.iter().enumerate() {
            if here & 1 << index != 0 && tokens.is_empty() {
                here |= 2 << index;
                reached |= 1 << index;
            } else if here & 1 << index != 0 && matches(tokens, &name) {
                reached |= 2 << index;
            }
        }
        (reached != 0).then_some(Self { reached, ..self })
    }

    pub fn is_match(self) -> bool {
        self.reached & 1 << self.segments.len() != 0
    }
}

fn lower(c: char) -> char {
    if c == ' ' { '_' } else { c.to_lowercase().next().unwrap_or(c) }
}

fn word(text: &str) -> Vec<char> {
    text.chars().map(lower).filter(|&c| c != '_').collect()
}

fn tokens(mut segment: &str) -> Result<Vec<Token>, String> {
    let mut tokens = Vec::new();
    while let Some(first) = segment.chars().next() {
        let closed_by = |end| segment[1..].split_once(end).ok_or_else(|| format!("a {first} is not closed"));
        let (token, rest) = match first {
            '*' => (Token::AnyRun, segment.trim_start_matches('*')),
            '?' => (Token::One { ranges: Vec::new(), negated: true }, &segment[1..]),
            '[' => closed_by(']').map(|(inside, rest)| (class(inside), rest))?,
            '{' => closed_by('}').map(|(inside, rest)| (Token::Words(inside.split(',').map(word).collect()), rest))?,
            _ => {
                let (plain, rest) = segment.split_at(segment.find(['*', '?', '[', '{']).unwrap_or(segment.len()));
                (Token::Words(vec![word(plain)]), rest)
            }
        };
        tokens.push(token);
        segment = rest;
    }
    Ok(tokens)
}

fn class(inside: &str) -> Token {
    let members: Vec<char> = inside.strip_prefix('!').unwrap_or(inside).chars().map(lower).collect();
    let (mut ranges, mut rest) = (Vec::new(), &members[..]);
    while let [from, '-', to, tail @ ..] | [from @ to, tail @ ..] = rest {
        ranges.push(*from.min(to)..=*from.max(to));
        rest = tail;
    }
    Token::One { ranges, negated: inside.starts_with('!') }
}

fn matches(tokens: &[Token], name: &[char]) -> bool {
    if name.len() >= u128::BITS as usize {
        return false;
    }
    let places =
        |wanted: &dyn Fn(char) -> bool| name.iter().rev().fold(0_u128, |bits, &c| bits << 1 | u128::from(wanted(c)));
    let underscores = places(&|c| c == '_');
    // The carry of the sum runs to the end of each stretch of underscores.
    let skip = |at: u128| at | ((at & underscores) + underscores) ^ underscores;
    let step = |at: u128, wanted: &dyn Fn(char) -> bool| if at == 0 { 0 } else { skip((at & places(wanted)) << 1) };
    let end = tokens.iter().try_fold(skip(1), |at, token| {
        let next = match token {
            Token::AnyRun => u128::MAX << at.trailing_zeros(),
            Token::One { ranges, negated } => step(at, &|c| ranges.iter().any(|range| range.contains(&c)) != *negated),
            Token::Words(words) => {
                words.iter().fold(0, |ends, word| ends | word.iter().fold(at, |at, &letter| step(at, &|c| c == letter)))
            }
        };
        (next != 0).then_some(next)
    });
    end.is_some_and(|at| at & 1 << name.len() != 0)
}

#[cfg(test)]
mod tests {
    use super::Pattern;

    fn matches(pattern: &str, address: &str) -> bool {
        let pattern = Pattern::new(pattern).unwrap();
        address.split('/').skip(1).try_fold(pattern.start(), |at, name| at.enter(name)).is_some_and(|at| at.is_match())
    }

    #[test]
    fn patterns_match_what_the_specification_says() {
        for (pattern, address, expected) in [
            ("/a*", "/a", true),
            ("/*b*c", "/abxbc", true),
            ("/*", "/a/b", false),
            ("/[0-9][0-9]", "/12", true),
            ("/[0-9]", "/12", false),
            ("/[a-]", "/-", true),
            ("/{1,10}/x", "/10/x", true),
            ("/{a,ab}c", "/abc", true),
            ("/a{,b}", "/a", true),
            ("/l/[!1]/x", "/l/2/x", true),
            ("/l/[!1]/x", "/l/1/x", false),
            ("/[!x]", "/a/b", false),
            ("/?", "/é", true),
            ("/a?", "/a", false),
            ("//k", "/temple/k", true),
            ("//k", "/k", true),
            ("/a//y", "/a/center/y", true),
            ("//k", "/k/x", false),
            ("/*/BlendValue", "/morph/blend_value", true),
            ("/*/blend?value", "/morph/blend_value", true),
            ("/my_n*", "/MyNode", true),
            ("/ab*", "/a__b", true),
        ] {
            assert_eq!(matches(pattern, address), expected, "{pattern} on {address}");
        }
    }

    #[test]
    fn a_pattern_that_would_backtrack_for_ever_is_answered() {
        assert!(!matches(&format!("/{}b", "*a".repeat(60)), &format!("/{}", "a".repeat(64))));
    }

    #[test]
    fn open_brackets_are_refused() {
        assert!(Pattern::new("/[ab/c").is_err() && Pattern::new("/{a,b").is_err());
    }
}
