//! A colo as the operator's inventory describes it.

use crate::error::{PolicyError, quote};
use crate::geography::{region_name, regions_of};
use crate::lexer::is_space;
use crate::names::{self, COLO, COMPLIANCE, COUNTRY, REGION, Term, is_set_valued, normalise_label, normalise_value};

const MAX_OWN_TERMS: usize = 64;

/// A colo whose every name has passed through the normaliser.
#[derive(Clone, Debug)]
pub struct Site {
    id: String,
    country: String,
    regions: Vec<&'static str>,
    relay: bool,
    own_terms: Vec<Term>,
}

impl Site {
    /// `labels` are the inventory's own columns, as written. A blank value says nothing.
    pub fn new(id: &str, country: &str, lon: f64, relay: bool, labels: &[Term]) -> Result<Self, PolicyError> {
        let (id, country) = (normalise_value(COLO, id)?, normalise_value(COUNTRY, country)?);
        if !(-180.0..=180.0).contains(&lon) {
            return Err(PolicyError::new("the longitude must be between -180 and 180"));
        }
        let mut site = Self { regions: regions_of(&country, lon), id, country, relay, own_terms: Vec::new() };
        for column in labels {
            let label = normalise_label(&column.label)?;
            if matches!(label.as_str(), COLO | COUNTRY) {
                return Err(PolicyError::new(format!(
                    "the label `{label}` is derived from the colo and cannot be set"
                )));
            }
            for value in split_cell(&label, &column.value)? {
                site.add(Term { value: normalise_value(&label, value)?, label: label.clone() })?;
            }
        }
        Ok(site)
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn country(&self) -> &str {
        &self.country
    }

    /// What the inventory adds to the derived labels, sorted.
    pub fn own_terms(&self) -> &[Term] {
        &self.own_terms
    }

    pub(crate) fn is_relay(&self) -> bool {
        self.relay
    }

    pub(crate) fn built_in_regions(&self) -> &[&'static str] {
        &self.regions
    }

    /// The plain facts, before the rules for territories and relays.
    pub(crate) fn has(&self, term: &Term) -> bool {
        match term.label.as_str() {
            COLO => term.value == self.id,
            COUNTRY => term.value == self.country,
            REGION if self.regions.contains(&term.value.as_str()) => true,
            _ => self.own_terms.contains(term),
        }
    }

    fn add(&mut self, term: Term) -> Result<(), PolicyError> {
        if self.has(&term) {
            return Ok(());
        }
        let Term { label, value } = &term;
        let fault = if label == REGION && region_name(value).is_some() {
            format!("the region `{value}` is built in, and this colo in {} is not in it", self.country)
        } else if !is_set_valued(label) && self.own_terms.iter().any(|own| own.label == *label) {
            format!("the label `{label}` takes one value; only `region` and `compliance` take several")
        } else if self.own_terms.len() == MAX_OWN_TERMS {
            format!("a colo can have at most {MAX_OWN_TERMS} label values")
        } else {
            self.own_terms.insert(self.own_terms.partition_point(|own| *own < term), term);
            return Ok(());
        };
        Err(PolicyError::new(fault))
    }
}

fn split_cell<'a>(label: &str, cell: &'a str) -> Result<Vec<&'a str>, PolicyError> {
    let mut values = Vec::new();
    for part in cell.split([';', ',', '|', '\n']) {
        let words: Vec<&str> = part.split(is_space).filter(|word| !word.is_empty()).collect();
        let is_built_in = |word: &&str| match label {
            COMPLIANCE => names::standard(word).is_some(),
            REGION => region_name(&word.to_ascii_uppercase()).is_some(),
            _ => false,
        };
        if words.iter().all(is_built_in) {
            values.extend(words);
        } else if words.len() > 1 && words.iter().any(is_built_in) {
            // Read as one value, `fips soc2` would let this colo satisfy `not compliance: fips`.
            let advice = "put `;` between values, or `-` between the words of one";
            return Err(PolicyError::new(format!("the {label} {} is ambiguous: {advice}", quote(part))));
        } else {
            values.push(part);
        }
    }
    Ok(values)
}
