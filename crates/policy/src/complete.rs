//! Colouring and completion for an editor. Both work on text that does not parse.

use crate::error::Span;
use crate::lexer::{Kind, Token, tokenise};
use crate::names::{Term, normalise_label};
use crate::parser::MAX_BYTES;
use crate::vocabulary::Vocabulary;

#[derive(Debug, PartialEq, Eq)]
pub struct Highlight {
    /// `label`, `value`, `keyword`, `punctuation` or `invalid`.
    pub kind: &'static str,
    pub span: Span,
}

#[derive(Debug)]
pub struct Completions {
    /// The word that a chosen option replaces.
    pub span: Span,
    /// All that fits at this place; the editor narrows it by what has been typed.
    pub options: Vec<Completion>,
}

#[derive(Debug)]
pub struct Completion {
    /// `label`, `value` or `keyword`.
    pub kind: &'static str,
    pub text: String,
    pub detail: Option<&'static str>,
}

pub fn highlight(text: &str) -> Vec<Highlight> {
    let kind = |token: &Token| match token.kind {
        Kind::Label | Kind::Word => "label",
        Kind::Value => "value",
        Kind::And | Kind::Or | Kind::Not => "keyword",
        Kind::Colon | Kind::Open | Kind::Close => "punctuation",
        Kind::Invalid => "invalid",
    };
    tokens_within_limit(text).iter().map(|token| Highlight { kind: kind(token), span: token.span }).collect()
}

/// `cursor` counts UTF-16 code units.
pub fn complete(text: &str, cursor: usize, vocabulary: &Vocabulary) -> Completions {
    let tokens = tokens_within_limit(text);
    let is_word = |token: &&Token| !matches!(token.kind, Kind::Colon | Kind::Open | Kind::Close | Kind::Invalid);
    let word = tokens.iter().filter(is_word).find(|token| (token.span.start..=token.span.end).contains(&cursor));
    let span = word.map_or(Span { start: cursor, end: cursor }, |token| token.span);
    let option = |kind, text: &str, detail| Completion { kind, text: text.into(), detail };
    let options = match tokens[..tokens.partition_point(|token| token.span.end <= span.start)] {
        [.., label, Token { kind: Kind::Colon, .. }] => {
            let label = normalise_label(label.text).unwrap_or_default();
            let values = vocabulary.values(&label).into_iter();
            values.map(|value| option("value", value, Term::new(&label, value).name())).collect()
        }
        [.., Token { kind: Kind::Value | Kind::Close, .. }] => {
            vec![option("keyword", "and", None), option("keyword", "or", None)]
        }
        _ => {
            let labels = vocabulary.labels().into_iter().map(|label| option("label", label, None));
            labels.chain([option("keyword", "not", None)]).collect()
        }
    };
    Completions { span, options }
}

fn tokens_within_limit(text: &str) -> Vec<Token<'_>> {
    if text.len() > MAX_BYTES { Vec::new() } else { tokenise(text) }
}
