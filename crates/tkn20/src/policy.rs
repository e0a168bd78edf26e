//! Policies and attributes as plain data.

use std::collections::BTreeMap;
use std::fmt;

/// What a key is issued for: one value for each label.
pub type Attributes = BTreeMap<String, String>;

/// A binary AND/OR tree with NOT pushed down to the leaves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Policy {
    Leaf(Leaf),
    And(Box<Policy>, Box<Policy>),
    Or(Box<Policy>, Box<Policy>),
}

/// `label: value` when positive, otherwise `not label: value`. A missing label satisfies neither.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Leaf {
    pub label: String,
    pub value: String,
    pub positive: bool,
}

impl Policy {
    pub fn is_satisfied_by(&self, attributes: &Attributes) -> bool {
        match self {
            Self::Leaf(leaf) => {
                attributes.get(&leaf.label).is_some_and(|value| (*value == leaf.value) == leaf.positive)
            }
            Self::And(left, right) => left.is_satisfied_by(attributes) && right.is_satisfied_by(attributes),
            Self::Or(left, right) => left.is_satisfied_by(attributes) || right.is_satisfied_by(attributes),
        }
    }
}

/// Brackets only an OR inside an AND, so the text never nests deeper than the text that it was parsed from.
impl fmt::Display for Policy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Leaf(leaf) => leaf.fmt(f),
            Self::Or(left, right) => write!(f, "{left} or {right}"),
            Self::And(left, right) => {
                [("", left), (" and ", right)].iter().try_for_each(|(joint, side)| match ***side {
                    Self::Or(..) => write!(f, "{joint}({side})"),
                    _ => write!(f, "{joint}{side}"),
                })
            }
        }
    }
}

impl fmt::Display for Leaf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}: {}", if self.positive { "" } else { "not " }, Name(&self.label), Name(&self.value))
    }
}

/// A forged ciphertext can hold any text, such as the value `EU and not country: FR`. Quotes keep that from being
/// read as part of the policy.
struct Name<'a>(&'a str);

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_word = !self.0.is_empty() && self.0.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
        if is_word { f.write_str(self.0) } else { write!(f, "\"{}\"", self.0.escape_default()) }
    }
}
