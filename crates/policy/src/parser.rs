//! The grammar. Every token is consumed, or the policy is refused.
//!
//! ```text
//! any  = all {"or" all}
//! all  = unit {"and" unit}
//! unit = {"not"} ("(" any ")" | label ":" value)
//! ```

use crate::error::{PolicyError, Span, quote};
use crate::expr::{Expr, Joint, Test};
use crate::lexer::{Kind, Token, is_quote, tokenise};
use crate::names::{Term, closest};

pub const MAX_BYTES: usize = 8192;
pub const MAX_TESTS: usize = 128;
/// Of parentheses, and of `not`s in a row.
pub const MAX_DEPTH: usize = 32;

/// Turns a label and a value, as written, into a term, or refuses them.
pub(crate) type Resolve<'a> = &'a dyn Fn(Token, Token) -> Result<Term, PolicyError>;

pub(crate) fn parse(text: &str, resolve: Resolve) -> Result<Expr, PolicyError> {
    if text.len() > MAX_BYTES {
        return Err(PolicyError::new(format!("The policy has {} bytes; the limit is {MAX_BYTES}", text.len())));
    }
    let tokens = tokenise(text);
    if tokens.is_empty() {
        return Err(PolicyError::new("The policy is empty; write a test such as `region: EU`"));
    }
    let mut parser = Parser { tokens: &tokens, next: 0, tests: 0, resolve };
    let expr = parser.group(Joint::Or, false, 0)?;
    match parser.peek() {
        None => Ok(expr),
        Some(token) => Err(parser.expected_joint(token)),
    }
}

struct Parser<'a> {
    tokens: &'a [Token<'a>],
    next: usize,
    tests: usize,
    resolve: Resolve<'a>,
}

impl<'a> Parser<'a> {
    /// Applies De Morgan's laws on the way down, so the tree never holds a NOT above a test.
    fn group(&mut self, joint: Joint, negated: bool, depth: usize) -> Result<Expr, PolicyError> {
        let mut members = Vec::new();
        loop {
            let (member, separator) = match joint {
                Joint::Or => (self.group(Joint::And, negated, depth)?, Kind::Or),
                Joint::And => (self.unit(negated, depth)?, Kind::And),
            };
            members.push(member);
            if self.take(separator).is_none() {
                return Ok(Expr::join(if negated { joint.opposite() } else { joint }, members));
            }
        }
    }

    fn unit(&mut self, negated: bool, depth: usize) -> Result<Expr, PolicyError> {
        let too_deep =
            |token: Token| PolicyError::new(format!("the policy nests deeper than {MAX_DEPTH}")).at(token.span);
        let mut nots = 0;
        while let Some(not) = self.take(Kind::Not) {
            nots += 1;
            if nots > MAX_DEPTH {
                return Err(too_deep(not));
            }
        }
        let negated = negated != (nots % 2 == 1);
        let Some(open) = self.take(Kind::Open) else { return self.test(negated) };
        if depth == MAX_DEPTH {
            return Err(too_deep(open));
        }
        let inner = self.group(Joint::Or, negated, depth + 1)?;
        if self.take(Kind::Close).is_some() {
            return Ok(inner);
        }
        Err(match self.peek() {
            Some(token) => self.expected_joint(token),
            None => PolicyError::new("this `(` is never closed").at(open.span),
        })
    }

    fn test(&mut self, negated: bool) -> Result<Expr, PolicyError> {
        let label = self.take(Kind::Label).ok_or_else(|| self.expected_test())?;
        self.take(Kind::Colon);
        let value =
            self.take(Kind::Value).ok_or_else(|| self.expected(&format!("a value for {}", quote(label.text))))?;
        if value.text.eq_ignore_ascii_case("not")
            && let Some(word) = self.take(Kind::Word)
        {
            let error = PolicyError::new("`not` goes before the label").at(label.span.to(word.span));
            return Err(error.suggest(Some(format!("not {}: {}", label.text, word.text))));
        }
        self.tests += 1;
        if self.tests > MAX_TESTS {
            let error = PolicyError::new(format!("the policy has more than {MAX_TESTS} tests"));
            return Err(error.at(label.span.to(value.span)));
        }
        Ok(Expr::Test(Test { negated, term: (self.resolve)(label, value)? }))
    }

    fn peek(&self) -> Option<Token<'a>> {
        self.tokens.get(self.next).copied()
    }

    fn take(&mut self, kind: Kind) -> Option<Token<'a>> {
        let token = self.peek().filter(|token| token.kind == kind)?;
        self.next += 1;
        Some(token)
    }

    fn expected(&self, what: &str) -> PolicyError {
        let end = self.tokens.last().map_or(0, |token| token.span.end);
        match self.peek() {
            Some(token) if token.kind == Kind::Invalid && token.text.starts_with(is_quote) => {
                PolicyError::new("remove this quotation mark; quotes can only go in pairs around a value")
                    .at(token.span)
            }
            Some(token) => PolicyError::new(format!("expected {what}, found {}", quote(token.text))).at(token.span),
            None => PolicyError::new(format!("expected {what}, but the policy ends")).at(Span { start: end, end }),
        }
    }

    fn expected_test(&self) -> PolicyError {
        let error = self.expected("a test of the form `label: value`");
        let last_label = self.tokens[..self.next].iter().rfind(|token| token.kind == Kind::Label);
        let words = self.tokens[self.next..].iter().map(|token| (token.kind, token.text, token.span));
        match *words.take(3).collect::<Vec<_>>() {
            [(Kind::Invalid, "!", _), ..] => error.suggest(Some("not ")),
            [(Kind::Word, label, first), (Kind::Invalid, sign @ ("=" | "==" | "!="), _), (Kind::Word, value, last)] => {
                let not = if sign == "!=" { "not " } else { "" };
                error.at(first.to(last)).suggest(Some(format!("{not}{label}: {value}")))
            }
            [(Kind::Word, label, first), (Kind::Word, value, last), ..] => {
                error.at(first.to(last)).suggest(Some(format!("{label}: {value}")))
            }
            // After `not country: FR or DE`, the obvious repair would not bar DE, so a `not` rules out guessing.
            [(Kind::Word, value, _), ..] if self.tokens.iter().all(|token| token.kind != Kind::Not) => {
                error.suggest(last_label.map(|label| format!("{}: {value}", label.text)))
            }
            _ => error,
        }
    }

    fn expected_joint(&self, token: Token) -> PolicyError {
        let error = self.expected("`and` or `or`");
        match (token.kind, token.text) {
            (Kind::Close, _) => PolicyError::new("this `)` closes nothing").at(token.span),
            (Kind::Not, _) => error.suggest(Some("and not")),
            (Kind::Invalid, "&" | "&&") => error.suggest(Some("and")),
            (Kind::Invalid, "|" | "||") => error.suggest(Some("or")),
            (Kind::Word, word) => error.suggest(closest(word, &mut ["and", "or"].into_iter())),
            _ => error,
        }
    }
}
