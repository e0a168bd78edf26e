//! Splits any text into tokens. It never fails, so that an editor can colour a half-typed policy.

use crate::error::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Label,
    Colon,
    Value,
    And,
    Or,
    Not,
    Open,
    Close,
    /// A word with no colon on either side.
    Word,
    Invalid,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub kind: Kind,
    /// Without its quotes, if it had any.
    pub text: &'a str,
    pub span: Span,
}

/// A word's role comes from the colon beside it, not from its spelling, so `colo: NOT` and `state: OR` are tests.
pub(crate) fn tokenise(text: &str) -> Vec<Token<'_>> {
    let mut tokens: Vec<Token> = Vec::new();
    let (mut rest, mut start) = (text, 0);
    while let Some(first) = rest.chars().next() {
        let after_colon = tokens.last().is_some_and(|token| token.kind == Kind::Colon);
        let (kind, length, inner) = scan(rest, first, after_colon);
        let end = start + rest[..length].encode_utf16().count();
        rest = &rest[length..];
        if let Some(kind) = kind {
            let is_label = kind == Kind::Word && rest.trim_start_matches(is_space).starts_with(':');
            let kind = if is_label { Kind::Label } else { keyword(kind, inner) };
            tokens.push(Token { kind, text: inner, span: Span { start, end } });
        }
        start = end;
    }
    tokens
}

pub(crate) fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '-' | '_' | '.')
}

/// Includes the invisible characters that come along when text is copied from a web page or a document.
pub(crate) fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200B}' | '\u{200E}' | '\u{200F}' | '\u{2060}' | '\u{FEFF}')
}

pub(crate) fn is_quote(c: char) -> bool {
    matches!(c, '"' | '\'' | '‘' | '’' | '‚' | '“' | '”' | '„' | '«' | '»' | '`')
}

/// The kind (none for space), length in bytes and content of the token at the start of `rest`.
fn scan(rest: &str, first: char, after_colon: bool) -> (Option<Kind>, usize, &str) {
    let run = |belongs: fn(char) -> bool| rest.find(|c| !belongs(c)).unwrap_or(rest.len());
    let (kind, length) = match first {
        '(' => (Some(Kind::Open), 1),
        ')' => (Some(Kind::Close), 1),
        ':' => (Some(Kind::Colon), 1),
        '&' | '|' | '!' | '=' => (Some(Kind::Invalid), run(|c| matches!(c, '&' | '|' | '!' | '='))),
        _ if is_space(first) => (None, run(is_space)),
        _ if is_word_char(first) => (Some(if after_colon { Kind::Value } else { Kind::Word }), run(is_word_char)),
        _ => (Some(Kind::Invalid), first.len_utf8()),
    };
    if after_colon
        && is_quote(first)
        && let Some((inner, after)) = rest[length..].split_once(is_quote)
    {
        return (Some(Kind::Value), rest.len() - after.len(), inner);
    }
    (kind, length, &rest[..length])
}

fn keyword(kind: Kind, text: &str) -> Kind {
    [("and", Kind::And), ("or", Kind::Or), ("not", Kind::Not)]
        .into_iter()
        .find(|(word, _)| kind == Kind::Word && text.eq_ignore_ascii_case(word))
        .map_or(kind, |(_, keyword)| keyword)
}
