//! A policy in plain words, and why one site does or does not satisfy it.

use crate::expr::{Expr, Joint, Test};
use crate::geography::{COUNTRIES, Country};
use crate::names::{COLO, COUNTRY, REGION, Term, is_set_valued};
use crate::site::Site;
use crate::vocabulary::Vocabulary;

/// One node of a policy's tree.
#[derive(Debug)]
pub struct Reading<'a> {
    pub expr: &'a Expr,
    /// Completes "Colos that are ...".
    pub phrase: String,
    /// Only when a site was given.
    pub satisfied: Option<bool>,
    /// The fact that decided a test, only when a site was given.
    pub reason: Option<String>,
    pub members: Vec<Reading<'a>>,
}

pub fn read<'a>(expr: &'a Expr, subject: Option<(&Site, &Vocabulary)>) -> Reading<'a> {
    let attributes = subject.map(|(site, vocabulary)| vocabulary.attributes_of(site));
    read_node(expr, subject.map(|(site, _)| site).zip(attributes.as_ref()))
}

fn read_node<'a>(expr: &'a Expr, subject: Option<(&Site, &tkn20::Attributes)>) -> Reading<'a> {
    let satisfied = subject.map(|(_, attributes)| expr.to_abe().is_satisfied_by(attributes));
    match expr {
        Expr::Test(test) => {
            let reason = subject.map(|(site, _)| reason(test, site, satisfied == Some(true)));
            Reading { expr, phrase: test_phrase(test), satisfied, reason, members: Vec::new() }
        }
        Expr::Group(joint, members) => {
            let members: Vec<_> = members.iter().map(|member| read_node(member, subject)).collect();
            Reading { expr, phrase: group_phrase(*joint, &members), satisfied, reason: None, members }
        }
    }
}

fn group_phrase(joint: Joint, members: &[Reading]) -> String {
    let mut phrase = String::new();
    for member in members {
        if !phrase.is_empty() {
            phrase += &format!(" {} ", joint.word());
        }
        phrase += &if member.members.is_empty() { member.phrase.clone() } else { format!("({})", member.phrase) };
    }
    phrase
}

fn test_phrase(Test { negated, term }: &Test) -> String {
    let Term { label, value } = term;
    match (label.as_str(), negated) {
        (COUNTRY | REGION, false) => format!("in {}", place(term)),
        (COUNTRY | REGION, true) => format!("outside {}{}", place(term), territories(term)),
        (COLO, false) => format!("the colo {value}"),
        (COLO, true) => format!("not the colo {value}"),
        (_, false) => format!("marked {label} {value}"),
        (_, true) if is_set_valued(label) => format!("not marked {label} {value}"),
        (_, true) => format!("marked with a {label} other than {value}"),
    }
}

fn place(term: &Term) -> String {
    term.name().map_or_else(|| format!("the region {}", term.value), with_article)
}

fn with_article(name: &str) -> String {
    let takes_article =
        name.starts_with("United ") || ["lands", "Republic", "pines"].iter().any(|end| name.ends_with(end));
    format!("{}{name}", if takes_article { "the " } else { "" })
}

fn territories(term: &Term) -> &'static str {
    let mut governed = COUNTRIES.iter().filter_map(|territory| Some((territory, territory.governor()?)));
    match term.label.as_str() {
        COUNTRY if governed.any(|(_, state)| state.code == term.value) => " (and its territories)",
        REGION if governed.any(|(land, state)| state.overlaps(&term.value) && !land.overlaps(&term.value)) => {
            " (and its members' territories)"
        }
        _ => "",
    }
}

fn reason(Test { negated, term }: &Test, site: &Site, satisfied: bool) -> String {
    let (id, label) = (site.id(), term.label.as_str());
    let Some(country) = Country::find(site.country()).filter(|_| !site.is_relay()) else {
        return format!("{id} is a relay, which satisfies no test");
    };
    let here = with_article(country.name);
    let not = if site.has(term) { "" } else { "not " };
    let barred_as_territory = *negated && !satisfied && !site.has(term);
    match (label, country.governor().filter(|_| barred_as_territory)) {
        (COUNTRY | REGION, Some(state)) => format!("{id} is in {here}, a territory of {}", with_article(state.name)),
        (COUNTRY, None) => format!("{id} is in {here}"),
        (REGION, None) => format!("{id} is {not}in {}", place(term)),
        (COLO, _) => format!("This colo is {id}"),
        _ if is_set_valued(label) => format!("{id} is {not}marked {label} {}", term.value),
        _ => match site.own_terms().iter().find(|own| own.label == label) {
            Some(own) => format!("{id} is marked {label} {}", own.value),
            None => format!("{id} has no {label} label, and a missing label satisfies neither a test nor its negation"),
        },
    }
}
