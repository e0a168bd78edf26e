use std::fmt;

/// A range of the policy text in UTF-16 code units, which is how editors and JavaScript count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

/// Why a policy or an inventory entry was refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PolicyError {
    pub reason: String,
    /// Absent when the fault is not at one place in a policy's text.
    pub span: Option<Span>,
    /// Text that could replace the span.
    pub suggestion: Option<String>,
}

impl PolicyError {
    pub(crate) fn new(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), span: None, suggestion: None }
    }

    pub(crate) fn at(self, span: Span) -> Self {
        Self { span: Some(span), ..self }
    }

    pub(crate) fn suggest(self, suggestion: Option<impl Into<String>>) -> Self {
        Self { suggestion: suggestion.map(Into::into), ..self }
    }
}

impl Span {
    pub(crate) fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }
}

impl fmt::Display for PolicyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(span) = self.span {
            write!(f, "At character {}: ", span.start + 1)?;
        }
        write!(f, "{}.", self.reason)?;
        self.suggestion.iter().try_for_each(|suggestion| write!(f, " Did you mean `{suggestion}`?"))
    }
}

impl std::error::Error for PolicyError {}

/// Quotes a user's text for a message: short, and with nothing that a terminal would obey or hide.
pub(crate) fn quote(text: &str) -> String {
    const SHOWN: usize = 40;
    let mut shown = String::from("`");
    for c in text.chars().take(SHOWN) {
        if c.is_alphanumeric() || c.is_ascii_graphic() || c == ' ' {
            shown.push(c);
        } else {
            shown += &format!("<U+{:04X}>", c as u32);
        }
    }
    shown + if text.chars().nth(SHOWN).is_some() { "...`" } else { "`" }
}
