//! A policy with NOT pushed down to its tests, and its canonical form.

use std::fmt;

use crate::names::Term;
use crate::parser::MAX_DEPTH;

/// The derived order is the canonical one: plain tests, negated tests, then groups.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Expr {
    Test(Test),
    /// Has at least two members.
    Group(Joint, Vec<Expr>),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Test {
    pub negated: bool,
    pub term: Term,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Joint {
    And,
    Or,
}

impl Expr {
    /// The same policy with nested groups of one kind merged, members sorted and repeats dropped.
    pub(crate) fn canonical(self) -> Self {
        let Self::Group(joint, members) = self else { return self };
        let mut sorted = Vec::new();
        for member in members.into_iter().flat_map(|member| member.canonical().into_members(joint)) {
            if let Err(place) = sorted.binary_search(&member) {
                sorted.insert(place, member);
            }
        }
        Self::join(joint, sorted)
    }

    /// `members` must not be empty.
    pub(crate) fn join(joint: Joint, members: Vec<Self>) -> Self {
        match <[Self; 1]>::try_from(members) {
            Ok([only]) => only,
            Err(members) => Self::Group(joint, members),
        }
    }

    /// Reads any expression as a group of this kind, perhaps of one member.
    pub(crate) fn into_members(self, joint: Joint) -> Vec<Self> {
        match self {
            Self::Group(own, members) if own == joint => members,
            other => vec![other],
        }
    }

    pub(crate) fn count_tests(&self) -> usize {
        match self {
            Self::Test(_) => 1,
            Self::Group(_, members) => members.iter().map(Self::count_tests).sum(),
        }
    }

    fn height(&self) -> usize {
        match self {
            Self::Test(_) => 0,
            Self::Group(_, members) => 1 + members.iter().map(Self::height).max().unwrap_or(0),
        }
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, bracket_and: bool) -> fmt::Result {
        let (joint, members) = match self {
            Self::Test(test) => return write!(f, "{}{}", if test.negated { "not " } else { "" }, test.term),
            Self::Group(joint, members) => (joint, members),
        };
        for (index, member) in members.iter().enumerate() {
            if index > 0 {
                write!(f, " {} ", joint.word())?;
            }
            let bracket = matches!(member, Self::Group(inner, _) if bracket_and || *inner == Joint::Or);
            f.write_str(if bracket { "(" } else { "" })?;
            member.write(f, bracket_and)?;
            f.write_str(if bracket { ")" } else { "" })?;
        }
        Ok(())
    }
}

impl Joint {
    pub fn word(self) -> &'static str {
        match self {
            Self::And => "and",
            Self::Or => "or",
        }
    }

    pub(crate) fn opposite(self) -> Self {
        match self {
            Self::And => Self::Or,
            Self::Or => Self::And,
        }
    }
}

/// Brackets every group, so that no reader needs the precedence rule, unless that would pass the depth limit.
impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, self.height() <= MAX_DEPTH)
    }
}
