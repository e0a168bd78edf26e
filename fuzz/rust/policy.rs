#![no_main]

use std::sync::LazyLock;

use geokey_policy::*;

static SITES: LazyLock<Vec<Site>> = LazyLock::new(|| {
    let labels = [Term::new("tier", "gold"), Term::new("security", "high"), Term::new("region", "north")];
    [("CF", "DE"), ("FRA", "DE"), ("CDG", "FR"), ("RUN", "RE"), ("LHR", "GB")]
        .iter()
        .enumerate()
        .map(|(index, (id, country))| Site::new(id, country, 0.0, index == 0, &labels[..index % 4]).unwrap())
        .collect()
});
static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| Vocabulary::new(&SITES).unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    highlight(text);
    complete(text, text.len() / 2, &VOCABULARY);
    check_as_inventory(text);
    if let Ok(raw) = parse_abe(text).map(|policy| policy.to_string()) {
        match parse_abe(&raw) {
            Ok(again) => assert_eq!(again.to_string(), raw),
            Err(_) => assert!(raw.len() > MAX_BYTES),
        }
    }
    if let Ok(expr) = canonicalise(text)
        && let Ok(compiled) = CompiledPolicy::new(&expr)
    {
        assert_eq!(canonicalise(&compiled.canonical), Ok(expr));
        assert!(!parse_abe(&compiled.abe).unwrap().is_satisfied_by(&VOCABULARY.attributes_of(&SITES[0])));
    }
    match VOCABULARY.parse(text) {
        Ok(expr) => {
            read(&expr, Some((&SITES[3], &VOCABULARY)));
            smallest_change(&expr, 3, &SITES[1..], &VOCABULARY);
            let barred = bar(Some(expr), &Term::new("colo", "FRA"), &SITES, &VOCABULARY);
            assert!(!barred.to_abe().is_satisfied_by(&VOCABULARY.attributes_of(&SITES[1])));
        }
        Err(error) => assert!(error.span.is_none_or(|span| span.end <= text.encode_utf16().count())),
    }
});

/// Whatever an inventory can say, it can say again once normalised, and a policy can name.
fn check_as_inventory(text: &str) {
    let Some((label, value)) = text.split_once(':') else { return };
    let Ok(site) = Site::new("A", "DE", 0.0, false, &[Term::new(label, value)]) else { return };
    assert_eq!(Site::new("A", "DE", 0.0, false, site.own_terms()).unwrap().own_terms(), site.own_terms());
    let vocabulary = Vocabulary::new(std::slice::from_ref(&site)).unwrap();
    for term in site.own_terms() {
        assert!(
            vocabulary.parse(&term.to_string()).unwrap().to_abe().is_satisfied_by(&vocabulary.attributes_of(&site))
        );
    }
}
