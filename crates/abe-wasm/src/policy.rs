//! Bindings to the policy language, for core/policy.ts alone. They take and return plain data and keep nothing in
//! WASM memory, so a caller has nothing to free.

use geokey_policy::{CompiledPolicy, Expr, PolicyError, Reading, Site, Span, Term, Vocabulary};
use js_sys::{Array, Error, JsString, Object, Reflect};
use tkn20::{Attributes, Policy};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    pub type SiteData;
    #[wasm_bindgen(method, getter)]
    fn id(this: &SiteData) -> String;
    #[wasm_bindgen(method, getter)]
    fn country(this: &SiteData) -> String;
    #[wasm_bindgen(method, getter)]
    fn lon(this: &SiteData) -> f64;
    #[wasm_bindgen(method, getter)]
    fn relay(this: &SiteData) -> bool;
    /// Like every list of terms here, labels and values in turn.
    #[wasm_bindgen(method, getter)]
    fn terms(this: &SiteData) -> Vec<String>;

    pub type VocabularyData;
    #[wasm_bindgen(method, getter)]
    fn sets(this: &VocabularyData) -> Vec<String>;
    #[wasm_bindgen(method, getter)]
    fn singles(this: &VocabularyData) -> Vec<String>;
}

type Answer = Result<JsValue, Refusal>;

pub struct Refusal(PolicyError);

pub(crate) fn policy_error(error: PolicyError) -> JsValue {
    let thrown = Error::new(&error.to_string());
    thrown.set_name("PolicyError");
    let Span { start, end } = error.span.unwrap_or_default();
    let (reason, suggestion) = (error.reason.into(), error.suggestion.into());
    fill(&thrown, &[("reason", reason), ("suggestion", suggestion), ("start", start.into()), ("end", end.into())])
}

#[wasm_bindgen(js_name = policyNormaliseSite)]
pub fn normalise_site(site: &SiteData) -> Answer {
    let site = site.parse()?;
    Ok(object(&[("id", site.id().into()), ("country", site.country().into()), ("terms", flatten(site.own_terms()))]))
}

#[wasm_bindgen(js_name = policyNormaliseCountry)]
pub fn normalise_country(code: &str) -> Result<String, Refusal> {
    Ok(geokey_policy::normalise_country(code)?)
}

#[wasm_bindgen(js_name = policyGoverningState)]
pub fn governing_state(country: &str) -> Result<String, Refusal> {
    Ok(geokey_policy::governing_state(country)?.into())
}

/// `undefined` unless the test names a country or a built-in region.
#[wasm_bindgen(js_name = policyPlaceName)]
pub fn place_name(label: &str, value: &str) -> Option<String> {
    Term::new(label, value).name().map(String::from)
}

#[wasm_bindgen(js_name = policyRegionsOf)]
pub fn regions_of(country: &str, lon: f64) -> JsValue {
    list(geokey_policy::regions_of(country, lon), JsValue::from)
}

#[wasm_bindgen(js_name = policyVocabulary)]
pub fn vocabulary(sites: Vec<SiteData>) -> Answer {
    let vocabulary = Vocabulary::new(&parse_sites(&sites)?)?;
    Ok(object(&[("sets", flatten(&vocabulary.sets)), ("singles", flatten(&vocabulary.singles))]))
}

#[wasm_bindgen(js_name = policyCompile)]
pub fn compile(vocabulary: &VocabularyData, text: Option<String>) -> Answer {
    let compiled = match text {
        Some(text) => CompiledPolicy::new(&vocabulary.parse().parse(&text)?)?,
        None => CompiledPolicy::everywhere(),
    };
    Ok(object(&[("canonical", compiled.canonical.into()), ("abe", compiled.abe.into())]))
}

#[wasm_bindgen(js_name = policyCanonicalise)]
pub fn canonicalise(text: &str) -> Result<String, Refusal> {
    Ok(CompiledPolicy::new(&geokey_policy::canonicalise(text)?)?.canonical)
}

#[wasm_bindgen(js_name = policyAttributes)]
pub fn attributes(vocabulary: &VocabularyData, site: &SiteData) -> Answer {
    let attributes = vocabulary.parse().attributes_of(&site.parse()?);
    Ok(object(&attributes.iter().map(|(label, value)| (label.as_str(), value.into())).collect::<Vec<_>>()))
}

/// Copies in only the labels that the policy tests, which for most policies is a small part of each colo's.
#[wasm_bindgen(js_name = policySatisfying)]
pub fn satisfying(abe_policy: &str, colos: Vec<Object>) -> Answer {
    let policy = geokey_policy::parse_abe(abe_policy)?;
    let mut labels = Vec::new();
    collect_labels(&policy, &mut labels);
    Ok(list(colos, |colo| {
        let mut attributes = Attributes::new();
        for (label, key) in &labels {
            if let Some(value) = Reflect::get(&colo, key).ok().and_then(|value| value.as_string()) {
                attributes.insert(label.to_string(), value);
            }
        }
        policy.is_satisfied_by(&attributes).into()
    }))
}

#[wasm_bindgen(js_name = policyHighlight)]
pub fn highlight(text: &str) -> JsValue {
    list(geokey_policy::highlight(text), |token| {
        object(&[("kind", token.kind.into()), ("start", token.span.start.into()), ("end", token.span.end.into())])
    })
}

#[wasm_bindgen(js_name = policyComplete)]
pub fn complete(vocabulary: &VocabularyData, text: &str, cursor: usize) -> JsValue {
    let found = geokey_policy::complete(text, cursor, &vocabulary.parse());
    let options = list(found.options, |option| {
        object(&[("kind", option.kind.into()), ("text", option.text.into()), ("detail", option.detail.into())])
    });
    object(&[("start", found.span.start.into()), ("end", found.span.end.into()), ("options", options)])
}

#[wasm_bindgen(js_name = policyRead)]
pub fn read(vocabulary: &VocabularyData, text: &str, site: Option<SiteData>) -> Answer {
    let vocabulary = vocabulary.parse();
    let site = site.map(|site| site.parse()).transpose()?;
    Ok(reading(geokey_policy::read(&vocabulary.parse(text)?, site.as_ref().zip(Some(&vocabulary)))))
}

/// `place` is one test, such as `country: FR`.
#[wasm_bindgen(js_name = policyEdit)]
pub fn edit(sites: Vec<SiteData>, text: Option<String>, place: &str, allow: bool) -> Result<Option<String>, Refusal> {
    let sites = parse_sites(&sites)?;
    let vocabulary = Vocabulary::new(&sites)?;
    let policy = text.map(|text| vocabulary.parse(&text)).transpose()?;
    let term = vocabulary.parse_term(place)?;
    let edited = if allow {
        geokey_policy::allow(policy, &term, &sites, &vocabulary)
    } else {
        Some(geokey_policy::bar(policy, &term, &sites, &vocabulary))
    };
    Ok(edited.map(|expr| CompiledPolicy::new(&expr)).transpose()?.map(|compiled| compiled.canonical))
}

#[wasm_bindgen(js_name = policySmallestChange)]
pub fn smallest_change(vocabulary: &VocabularyData, text: &str, minimum: usize, sites: Vec<SiteData>) -> Answer {
    let vocabulary = vocabulary.parse();
    let change = geokey_policy::smallest_change(&vocabulary.parse(text)?, minimum, &parse_sites(&sites)?, &vocabulary);
    Ok(change.map_or(JsValue::UNDEFINED, |change| {
        let policy = change.policy.to_string();
        object(&[("policy", policy.into()), ("summary", change.summary.into()), ("holders", change.holders.into())])
    }))
}

impl SiteData {
    fn parse(&self) -> Result<Site, PolicyError> {
        Site::new(&self.id(), &self.country(), self.lon(), self.relay(), &pair_up(&self.terms()))
    }
}

impl VocabularyData {
    fn parse(&self) -> Vocabulary {
        Vocabulary { sets: pair_up(&self.sets()), singles: pair_up(&self.singles()) }
    }
}

impl From<PolicyError> for Refusal {
    fn from(error: PolicyError) -> Self {
        Self(error)
    }
}

impl From<Refusal> for JsValue {
    fn from(refusal: Refusal) -> Self {
        policy_error(refusal.0)
    }
}

fn parse_sites(sites: &[SiteData]) -> Result<Vec<Site>, PolicyError> {
    sites.iter().map(SiteData::parse).collect()
}

fn collect_labels<'a>(policy: &'a Policy, labels: &mut Vec<(&'a str, JsString)>) {
    match policy {
        Policy::Leaf(leaf) if labels.iter().any(|(label, _)| *label == leaf.label) => {}
        Policy::Leaf(leaf) => labels.push((&leaf.label, leaf.label.as_str().into())),
        Policy::And(left, right) | Policy::Or(left, right) => {
            collect_labels(left, labels);
            collect_labels(right, labels);
        }
    }
}

fn reading(node: Reading) -> JsValue {
    let (kind, test) = match node.expr {
        Expr::Test(test) => ("test", Some(test)),
        Expr::Group(joint, _) => (joint.word(), None),
    };
    object(&[
        ("kind", kind.into()),
        ("text", node.expr.to_string().into()),
        ("label", test.map(|test| test.term.label.as_str()).into()),
        ("value", test.map(|test| test.term.value.as_str()).into()),
        ("negated", test.map(|test| test.negated).into()),
        ("phrase", node.phrase.into()),
        ("satisfied", node.satisfied.into()),
        ("reason", node.reason.into()),
        ("members", list(node.members, reading)),
    ])
}

fn pair_up(flat: &[String]) -> Vec<Term> {
    flat.as_chunks().0.iter().map(|[label, value]| Term::new(label, value)).collect()
}

fn flatten(terms: &[Term]) -> JsValue {
    list(terms.iter().flat_map(|term| [&term.label, &term.value]), JsValue::from)
}

fn list<T>(items: impl IntoIterator<Item = T>, convert: impl FnMut(T) -> JsValue) -> JsValue {
    items.into_iter().map(convert).collect::<Array>().into()
}

fn object(fields: &[(&str, JsValue)]) -> JsValue {
    fill(&Object::new(), fields)
}

/// Leaves out the fields that are undefined.
fn fill(object: &JsValue, fields: &[(&str, JsValue)]) -> JsValue {
    for (name, value) in fields.iter().filter(|(_, value)| !value.is_undefined()) {
        Reflect::set(object, &(*name).into(), value).expect_throw("a new object accepts properties");
    }
    object.clone()
}
