//! The one normaliser. Policies and the inventory both pass through it, or a colo stored as `UK` would satisfy
//! `not country: GB`.

use std::fmt;

use crate::error::{PolicyError, quote};
use crate::geography::{COUNTRIES, Country, region_name};
use crate::lexer::{is_space, is_word_char};

pub(crate) const COLO: &str = "colo";
pub(crate) const COMPLIANCE: &str = "compliance";
pub(crate) const COUNTRY: &str = "country";
pub(crate) const REGION: &str = "region";
pub(crate) const SECURITY: &str = "security";

pub(crate) const SECURITY_LEVELS: [&str; 2] = ["high", "standard"];
pub(crate) const STANDARDS: [&str; 3] = ["fedramp", "fips", "iso27001"];

const MAX_NAME_BYTES: usize = 64;

/// `label: value`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Term {
    pub label: String,
    pub value: String,
}

impl Term {
    pub fn new(label: &str, value: &str) -> Self {
        Self { label: label.into(), value: value.into() }
    }

    pub(crate) fn is_place(&self) -> bool {
        matches!(self.label.as_str(), COLO | COUNTRY | REGION)
    }

    /// A name in words, for a country or a built-in region.
    pub fn name(&self) -> Option<&'static str> {
        match self.label.as_str() {
            COUNTRY => Country::find(&self.value).map(|country| country.name),
            REGION => region_name(&self.value),
            _ => None,
        }
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.label, self.value)
    }
}

/// Whether a colo can have several values of this label.
pub(crate) fn is_set_valued(label: &str) -> bool {
    matches!(label, COMPLIANCE | REGION)
}

/// Compiled labels start with `_` or contain `.`, so no label that passes here can stand in for one.
pub(crate) fn normalise_label(text: &str) -> Result<String, PolicyError> {
    let label = word(text, "label")?;
    if label.starts_with('_') || label.contains('.') || matches!(label.as_str(), "and" | "or" | "not") {
        let rule = "a label cannot start with `_`, contain `.` or be a keyword";
        return Err(PolicyError::new(format!("the label {} is reserved: {rule}", quote(text))));
    }
    Ok(label)
}

/// `label` must be normalised already.
pub(crate) fn normalise_value(label: &str, text: &str) -> Result<String, PolicyError> {
    if label == COUNTRY {
        return normalise_country(text);
    }
    let value = word(text, label)?;
    match label {
        COLO | REGION => Ok(value.to_ascii_uppercase()),
        COMPLIANCE => Ok(standard(&value).map_or(value, String::from)),
        SECURITY if !SECURITY_LEVELS.contains(&value.as_str()) => {
            Err(PolicyError::new(format!("security is `high` or `standard`, not {}", quote(text)))
                .suggest(closest(&value, &mut SECURITY_LEVELS.into_iter())))
        }
        _ => Ok(value),
    }
}

pub fn normalise_country(text: &str) -> Result<String, PolicyError> {
    Ok(find_country(text)?.code.into())
}

/// `FR` for Réunion, and for France itself.
pub fn governing_state(country: &str) -> Result<&'static str, PolicyError> {
    Ok(find_country(country)?.state)
}

fn find_country(text: &str) -> Result<&'static Country, PolicyError> {
    let typed = text.trim_matches(is_space).to_ascii_uppercase();
    let code = match typed.as_str() {
        "UK" => "GB",
        "EL" => "GR",
        code => code,
    };
    Country::find(code).ok_or_else(|| {
        let reason = format!("unknown country {}; use an ISO 3166-1 code of two letters", quote(text));
        PolicyError::new(reason).suggest(likely_country(code))
    })
}

/// The built-in standard that `value` spells, as `ISO 27001` and `iso-27001` do.
pub(crate) fn standard(value: &str) -> Option<&'static str> {
    let squashed: String = value.chars().filter(|c| c.is_alphanumeric()).collect();
    STANDARDS.into_iter().find(|standard| standard.eq_ignore_ascii_case(&squashed))
}

/// The candidate that `typed` is most likely a slip for, if any is close.
pub(crate) fn closest<'a>(typed: &str, candidates: &mut dyn Iterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.as_bytes().get(..MAX_NAME_BYTES).unwrap_or(typed.as_bytes()).to_ascii_lowercase();
    let scored = candidates.map(|candidate| {
        let known = candidate.as_bytes().to_ascii_lowercase();
        let shares_start =
            typed.len().min(known.len()) >= 3 && (known.starts_with(&typed) || typed.starts_with(&known));
        (edit_distance(&typed, &known).min(if shares_start { typed.len().div_ceil(3) } else { usize::MAX }), candidate)
    });
    scored.min().filter(|(distance, _)| *distance <= typed.len().div_ceil(3)).map(|(_, candidate)| candidate)
}

/// Lower case, with each run of spaces as one hyphen.
fn word(text: &str, what: &str) -> Result<String, PolicyError> {
    let parts: Vec<&str> = text.split(is_space).filter(|part| !part.is_empty()).collect();
    let word: String = parts.join("-").chars().flat_map(char::to_lowercase).filter(|c| *c != DOT_ABOVE).collect();
    let fault = if !word.contains(char::is_alphanumeric) {
        "has no letter or digit".into()
    } else if word.len() > MAX_NAME_BYTES {
        format!("is longer than {MAX_NAME_BYTES} bytes")
    } else if !word.chars().all(is_word_char) {
        "may contain only letters, digits, `-`, `_` and `.`".into()
    } else {
        return Ok(word);
    };
    Err(PolicyError::new(format!("the {what} {} {fault}", quote(text))))
}

/// What lower-casing leaves behind from the `İ` of İstanbul.
const DOT_ABOVE: char = '\u{307}';

/// Goes by names and three-letter codes. The nearest two-letter code would mislead: `GE` is not Germany.
fn likely_country(typed: &str) -> Option<&'static str> {
    let name = || closest(typed, &mut COUNTRIES.iter().map(|country| country.name));
    let by_name = || name().and_then(|name| COUNTRIES.iter().find(|country| country.name == name));
    let by_doubled_letter = || {
        let mut letters: Vec<char> = typed.chars().collect();
        letters.dedup();
        Country::find(&String::from_iter(letters))
    };
    let by_alpha3 = COUNTRIES.iter().find(|country| country.alpha3 == typed);
    by_alpha3.or_else(by_name).or_else(by_doubled_letter).map(|country| country.code)
}

/// Insertions, deletions, substitutions and swaps of neighbours, one each.
fn edit_distance(a: &[u8], b: &[u8]) -> usize {
    let mut rows = vec![(0..=b.len()).collect::<Vec<_>>()];
    for i in 0..a.len() {
        let mut row = vec![i + 1];
        for j in 0..b.len() {
            let mut cost = (rows[i][j] + usize::from(a[i] != b[j])).min(rows[i][j + 1] + 1).min(row[j] + 1);
            if i > 0 && j > 0 && a[i] == b[j - 1] && a[i - 1] == b[j] {
                cost = cost.min(rows[i - 1][j - 1] + 1);
            }
            row.push(cost);
        }
        rows.push(row);
    }
    rows[a.len()][b.len()]
}
