//! Edits to a policy: allowing or barring one place, and the smallest change that gives it enough holders.
//! `None` stands for "everywhere".

use tkn20::Attributes;

use crate::compile::CompiledPolicy;
use crate::expr::{Expr, Joint, Test};
use crate::geography::regions_of;
use crate::names::{COLO, COUNTRY, REGION, Term};
use crate::site::Site;
use crate::vocabulary::Vocabulary;

/// Bounds the search to about this many tests for each site, so that it can run on every keystroke.
const SEARCH_BUDGET: usize = 1024;
const MAX_NEIGHBOURS: usize = 6;

#[derive(Debug)]
pub struct Change {
    pub policy: Expr,
    /// An instruction, such as "Drop `security: high`".
    pub summary: String,
    pub holders: usize,
}

/// Admits every site that has `term`: by lifting a bar on it where that is enough, otherwise by naming it.
pub fn allow(policy: Option<Expr>, term: &Term, sites: &[Site], vocabulary: &Vocabulary) -> Option<Expr> {
    let lifted = without(policy?, Joint::And, &test(term, true))?;
    Some(settle(lifted, term, true, sites, vocabulary))
}

/// Excludes every site that has `term`: by no longer naming it where that is enough, otherwise by negating it.
pub fn bar(policy: Option<Expr>, term: &Term, sites: &[Site], vocabulary: &Vocabulary) -> Expr {
    let Some(policy) = policy else { return test(term, true) };
    let unnamed = without(policy.clone(), Joint::Or, &test(term, false)).unwrap_or(policy);
    settle(unnamed, term, false, sites, vocabulary)
}

/// The one edit that reaches `minimum` holders while admitting the fewest. Places joined by `and` that share no
/// colo were almost surely meant as alternatives, so that repair comes before any other.
/// `sites` are those that would count as holders, nearest to the present holders first.
pub fn smallest_change(policy: &Expr, minimum: usize, sites: &[Site], vocabulary: &Vocabulary) -> Option<Change> {
    let fleet = Fleet { sites, attributes: sites.iter().map(|site| vocabulary.attributes_of(site)).collect() };
    let best = |edit: Edit| {
        let mut budget = SEARCH_BUDGET / policy.count_tests();
        let changes = rewrites(policy, &|expr| edit(expr, &fleet), &mut budget).into_iter().map(|(expr, summary)| {
            let policy = expr.canonical();
            Change { holders: fleet.holders(&policy).count(), policy, summary }
        });
        changes
            .filter(|change| change.holders >= minimum && CompiledPolicy::new(&change.policy).is_ok())
            .min_by_key(|change| (change.holders, change.policy.count_tests()))
    };
    best(make_alternatives).or_else(|| best(loosen))
}

/// Ways to replace one node, each with its summary.
type Rewrites = Vec<(Expr, String)>;
type Edit = fn(&Expr, &Fleet) -> Rewrites;

struct Fleet<'a> {
    sites: &'a [Site],
    attributes: Vec<Attributes>,
}

impl Fleet<'_> {
    fn holders(&self, expr: &Expr) -> impl Iterator<Item = &Site> {
        let abe = expr.to_abe();
        self.sites.iter().zip(&self.attributes).filter(move |(_, held)| abe.is_satisfied_by(held)).map(|(site, _)| site)
    }
}

fn test(term: &Term, negated: bool) -> Expr {
    Expr::Test(Test { negated, term: term.clone() })
}

fn without(policy: Expr, joint: Joint, unwanted: &Expr) -> Option<Expr> {
    let mut members = policy.into_members(joint);
    members.retain(|member| member != unwanted);
    (!members.is_empty()).then(|| Expr::join(joint, members))
}

/// Adds a test for `term`, unless the policy already treats every site that has it as wanted.
fn settle(policy: Expr, term: &Term, admit: bool, sites: &[Site], vocabulary: &Vocabulary) -> Expr {
    let abe = policy.to_abe();
    let mut affected = sites.iter().filter(|site| site.has(term) && !site.is_relay()).peekable();
    if affected.peek().is_some() && affected.all(|site| abe.is_satisfied_by(&vocabulary.attributes_of(site)) == admit) {
        return policy;
    }
    Expr::Group(if admit { Joint::Or } else { Joint::And }, vec![policy, test(term, !admit)]).canonical()
}

/// Every policy made by applying `edit` at one node, outermost first, until the budget is spent.
fn rewrites(expr: &Expr, edit: &dyn Fn(&Expr) -> Rewrites, budget: &mut usize) -> Rewrites {
    if *budget == 0 {
        return Vec::new();
    }
    let mut found = edit(expr);
    found.truncate(*budget);
    *budget -= found.len();
    if let Expr::Group(joint, members) = expr {
        for (index, member) in members.iter().enumerate() {
            for (replacement, summary) in rewrites(member, edit, budget) {
                let mut members = members.clone();
                members[index] = replacement;
                found.push((Expr::Group(*joint, members), summary));
            }
        }
    }
    found
}

fn make_alternatives(expr: &Expr, fleet: &Fleet) -> Rewrites {
    let Expr::Group(Joint::And, members) = expr else { return Vec::new() };
    let is_place = |member: &Expr| matches!(member, Expr::Test(test) if !test.negated && test.term.is_place());
    let (places, mut rest): (Vec<Expr>, Vec<Expr>) = members.iter().cloned().partition(is_place);
    if places.len() < 2 || fleet.holders(&Expr::Group(Joint::And, places.clone())).next().is_some() {
        return Vec::new();
    }
    rest.push(Expr::Group(Joint::Or, places));
    vec![(Expr::join(Joint::And, rest), "Use `or` in place of `and`, as no colo is in all of these places".into())]
}

fn loosen(expr: &Expr, fleet: &Fleet) -> Rewrites {
    match expr {
        Expr::Test(Test { negated: false, term }) if term.is_place() => widen(term, fleet),
        Expr::Group(Joint::And, members) => {
            let drop = |member| Some((without(expr.clone(), Joint::And, member)?, format!("Drop `{member}`")));
            members.iter().filter_map(drop).collect()
        }
        _ => Vec::new(),
    }
}

/// Adds the nearest places of the same kind, or swaps the place for one around it.
fn widen(term: &Term, fleet: &Fleet) -> Rewrites {
    let mut around: Vec<Term> = Vec::new();
    let inside = fleet.sites.iter().find(|site| site.has(term));
    let regions = inside.map_or_else(|| regions_of(&term.value, 0.0), |site| site.built_in_regions().into());
    match (term.label.as_str(), inside) {
        (COLO, Some(site)) => around.push(Term::new(COUNTRY, site.country())),
        (COUNTRY, _) => around.extend(regions.iter().map(|region| Term::new(REGION, region))),
        _ => {}
    }
    let swap = |wider: &Term| (test(wider, false), format!("Widen `{term}` to `{wider}`"));
    let mut found: Rewrites = around.iter().map(swap).collect();

    // With no site inside the place, nothing says which others are near it.
    let mut added = Vec::new();
    for site in fleet.sites.iter().filter(|site| inside.is_some() && !site.has(term)) {
        let place = if term.label == COLO { Term::new(COLO, site.id()) } else { Term::new(COUNTRY, site.country()) };
        let neighbour = test(&place, false);
        if added.len() < MAX_NEIGHBOURS && !added.contains(&neighbour) {
            added.push(neighbour);
            let extra = Expr::join(Joint::Or, added.clone());
            let summary = format!("Also allow `{extra}`");
            found.push((Expr::Group(Joint::Or, vec![test(term, false), extra]), summary));
        }
    }
    found
}
