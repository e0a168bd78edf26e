//! The labels and values that a policy may name. Anything else is an error, because under `not` a slip would
//! bar nothing.

use crate::error::{PolicyError, quote};
use crate::expr::Expr;
use crate::geography::{COUNTRIES, REGIONS, region_name};
use crate::lexer::Token;
use crate::names::{
    COLO, COMPLIANCE, COUNTRY, REGION, SECURITY, SECURITY_LEVELS, STANDARDS, Term, closest, is_set_valued,
    normalise_country, normalise_label, normalise_value,
};
use crate::parser::parse;
use crate::site::Site;

/// Each of these adds a label to every colo's key.
const MAX_OWN_SETS: usize = 64;
const MAX_LISTED: usize = 16;

/// What an inventory adds to the built-in labels and values. Both lists are sorted and free of repeats.
#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    /// Its own regions and compliance standards.
    pub sets: Vec<Term>,
    /// Colo ids, and the values of its own labels.
    pub singles: Vec<Term>,
}

/// Parses to the canonical form, accepting any label or value that some inventory could name.
pub fn canonicalise(text: &str) -> Result<Expr, PolicyError> {
    let resolve = |label: Token, value: Token| {
        let name = normalise_label(label.text).map_err(|error| error.at(label.span))?;
        Ok(Term { value: normalise_value(&name, value.text).map_err(|error| error.at(value.span))?, label: name })
    };
    Ok(parse(text, &resolve)?.canonical())
}

impl Vocabulary {
    pub fn new(sites: &[Site]) -> Result<Self, PolicyError> {
        let mut terms = Vec::new();
        for site in sites {
            terms.push(Term::new(COLO, site.id()));
            terms.extend_from_slice(site.own_terms());
        }
        terms.retain(|term| !built_in_values(&term.label).contains(&term.value.as_str()));
        terms.sort_unstable();
        terms.dedup();
        let (sets, singles): (Vec<Term>, _) = terms.into_iter().partition(|term| is_set_valued(&term.label));
        if sets.len() > MAX_OWN_SETS {
            let what = "regions and compliance standards of its own";
            return Err(PolicyError::new(format!("An inventory can name at most {MAX_OWN_SETS} {what}")));
        }
        Ok(Self { sets, singles })
    }

    /// Parses to the canonical form.
    pub fn parse(&self, text: &str) -> Result<Expr, PolicyError> {
        Ok(parse(text, &|label, value| self.resolve(label, value))?.canonical())
    }

    /// Parses a single `label: value`.
    pub fn parse_term(&self, text: &str) -> Result<Term, PolicyError> {
        match self.parse(text)? {
            Expr::Test(test) if !test.negated => Ok(test.term),
            _ => Err(PolicyError::new(format!("{} is not a single `label: value`", quote(text)))),
        }
    }

    pub(crate) fn labels(&self) -> Vec<&str> {
        let mut labels = vec![COUNTRY, REGION, COLO, SECURITY, COMPLIANCE];
        labels.extend(self.singles.iter().map(|term| term.label.as_str()).filter(|label| *label != COLO));
        labels.dedup();
        labels
    }

    pub(crate) fn values(&self, label: &str) -> Vec<&str> {
        let own = self.sets.iter().chain(&self.singles).filter(|term| term.label == label);
        built_in_values(label).into_iter().chain(own.map(|term| term.value.as_str())).collect()
    }

    fn resolve(&self, label: Token, value: Token) -> Result<Term, PolicyError> {
        let name = normalise_label(label.text).map_err(|error| error.at(label.span))?;
        if !self.labels().contains(&name.as_str()) {
            return Err(unknown("label", label, &self.labels()));
        }
        let values = self.values(&name);
        let error = match normalise_value(&name, value.text) {
            Ok(normal) if values.contains(&normal.as_str()) => return Ok(Term { label: name, value: normal }),
            Ok(_) => unknown(&name, value, &values),
            Err(error) => error.at(value.span),
        };
        Err(match under_other_label(&name, value.text) {
            Some(term) => error.at(label.span.to(value.span)).suggest(Some(term.to_string())),
            None => error,
        })
    }
}

fn built_in_values(label: &str) -> Vec<&'static str> {
    match label {
        COUNTRY => COUNTRIES.iter().map(|country| country.code).collect(),
        REGION => REGIONS.iter().map(|(code, _)| *code).collect(),
        SECURITY => SECURITY_LEVELS.into(),
        COMPLIANCE => STANDARDS.into(),
        _ => Vec::new(),
    }
}

fn unknown(what: &str, token: Token, known: &[&str]) -> PolicyError {
    let listed = (1..=MAX_LISTED).contains(&known.len());
    let choices =
        if listed { format!("the choices are {}", known.join(", ")) } else { "it is not in the inventory".into() };
    PolicyError::new(format!("unknown {what} {}; {choices}", quote(token.text)))
        .at(token.span)
        .suggest(closest(token.text, &mut known.iter().copied()).or_else(|| abbreviation(token.text, known)))
}

/// `EU` for `Europe`.
fn abbreviation<'a>(typed: &str, known: &[&'a str]) -> Option<&'a str> {
    known.iter().copied().find(|short| typed.get(..short.len()).is_some_and(|start| start.eq_ignore_ascii_case(short)))
}

/// `country: EU` and `region: US` have the right value under the wrong label.
fn under_other_label(label: &str, value: &str) -> Option<Term> {
    let code = value.to_ascii_uppercase();
    match label {
        COUNTRY => region_name(&code).map(|_| Term::new(REGION, &code)),
        // As a region, NA means North America, never Namibia.
        REGION if code != "NA" => normalise_country(&code).ok().map(|code| Term::new(COUNTRY, &code)),
        _ => None,
    }
}
