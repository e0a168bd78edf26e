//! Policies to ABE leaves, and sites to ABE attributes. The two halves share a file because they must agree.
//!
//! | Test | Leaf | Leaf when negated |
//! |---|---|---|
//! | `country: FR`, a state | `country: FR` | `not _state: FR` |
//! | `country: RE`, a territory | `country: RE` | `not country: RE` |
//! | `region: EU`, or any set-valued label | `region.EU: yes` | `region.EU: no` |
//! | `tier: gold`, or any other | `tier: gold` | `not tier: gold` |
//!
//! Nothing here depends on the inventory, so one canonical text always has one ABE policy.

use tkn20::{Attributes, Leaf, Policy};

use crate::error::{PolicyError, quote};
use crate::expr::{Expr, Joint, Test};
use crate::geography::Country;
use crate::lexer::{Token, is_word_char};
use crate::names::{COLO, COMPLIANCE, COUNTRY, REGION, Term, is_set_valued};
use crate::parser::{MAX_BYTES, parse};
use crate::site::Site;
use crate::vocabulary::Vocabulary;

/// Every enrolled colo has this label, and a relay has no other.
const ENROLLED: &str = "_enrolled";
const STATE: &str = "_state";

const YES: &str = "yes";
const NO: &str = "no";
/// Outside a region but governed by one of its members, so neither `region: R` nor `not region: R` holds.
const TERRITORY: &str = "territory";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CompiledPolicy {
    /// Empty for "everywhere".
    pub canonical: String,
    /// Text that [`parse_abe`] accepts.
    pub abe: String,
}

/// Parses a policy over arbitrary labels and values, which are taken exactly as given.
pub fn parse_abe(text: &str) -> Result<Policy, PolicyError> {
    let resolve = |label: Token, value: Token| {
        if value.text.is_empty() || !value.text.chars().all(is_word_char) {
            let rule = "must consist of letters, digits, `-`, `_` and `.`";
            return Err(PolicyError::new(format!("the value {} {rule}", quote(value.text))).at(value.span));
        }
        Ok(Term::new(label.text, value.text))
    };
    Ok(lower(&parse(text, &resolve)?, |test| leaf(&test.term.label, &test.term.value, !test.negated)))
}

impl CompiledPolicy {
    pub fn everywhere() -> Self {
        Self { canonical: String::new(), abe: leaf(ENROLLED, YES, true).to_string() }
    }

    /// Both texts are parsed again later, so both must be within the limits, and either can outgrow the original.
    pub fn new(expr: &Expr) -> Result<Self, PolicyError> {
        let compiled = Self { canonical: expr.to_string(), abe: expr.to_abe().to_string() };
        let bytes = compiled.canonical.len().max(compiled.abe.len());
        if bytes > MAX_BYTES {
            return Err(PolicyError::new(format!(
                "The policy has {bytes} bytes once compiled; the limit is {MAX_BYTES}"
            )));
        }
        match parse_abe(&compiled.abe) {
            Ok(_) => Ok(compiled),
            Err(error) => Err(PolicyError::new(format!("Once compiled, {}", error.reason))),
        }
    }
}

impl Expr {
    pub fn to_abe(&self) -> Policy {
        lower(self, compile_test)
    }
}

impl Vocabulary {
    /// What a site's ABE key is issued for.
    pub fn attributes_of(&self, site: &Site) -> Attributes {
        let mut attributes = Attributes::new();
        let mut set = |label: &str, value: &str| attributes.insert(label.into(), value.into());
        set(ENROLLED, YES);
        if let Some(country) = Country::find(site.country()).filter(|_| !site.is_relay()) {
            set(COLO, site.id());
            set(COUNTRY, country.code);
            set(STATE, country.state);
            for label in [REGION, COMPLIANCE] {
                for value in self.values(label) {
                    let term = Term::new(label, value);
                    let governed = label == REGION && country.governor().is_some_and(|state| state.overlaps(value));
                    set(
                        &membership(&term),
                        if site.has(&term) {
                            YES
                        } else if governed {
                            TERRITORY
                        } else {
                            NO
                        },
                    );
                }
            }
            for term in site.own_terms().iter().filter(|term| !is_set_valued(&term.label)) {
                set(&term.label, &term.value);
            }
        }
        attributes
    }
}

fn compile_test(Test { negated, term }: &Test) -> Leaf {
    let names_state = || Country::find(&term.value).is_some_and(|country| country.governor().is_none());
    if is_set_valued(&term.label) {
        leaf(&membership(term), if *negated { NO } else { YES }, true)
    } else if *negated && term.label == COUNTRY && names_state() {
        leaf(STATE, &term.value, false)
    } else {
        leaf(&term.label, &term.value, !negated)
    }
}

fn membership(term: &Term) -> String {
    format!("{}.{}", term.label, term.value)
}

fn leaf(label: &str, value: &str, positive: bool) -> Leaf {
    Leaf { label: label.into(), value: value.into(), positive }
}

fn lower(expr: &Expr, to_leaf: fn(&Test) -> Leaf) -> Policy {
    match expr {
        Expr::Test(test) => Policy::Leaf(to_leaf(test)),
        Expr::Group(joint, members) => {
            let gate = if *joint == Joint::And { Policy::And } else { Policy::Or };
            let lowered = members.iter().map(|member| lower(member, to_leaf));
            lowered.reduce(|left, right| gate(left.into(), right.into())).expect("a group has members")
        }
    }
}
