use geokey_policy::{
    CompiledPolicy, MAX_BYTES, MAX_DEPTH, MAX_TESTS, PolicyError, Vocabulary, canonicalise, parse_abe,
};

fn canonical(text: &str) -> String {
    canonicalise(text).unwrap().to_string()
}

fn refusal(text: &str) -> PolicyError {
    Vocabulary::default().parse(text).expect_err(text)
}

#[test]
fn not_binds_tightest_then_and() {
    assert_eq!(canonical("a: 1 or not b: 2 and c: 3"), "a: 1 or (c: 3 and not b: 2)");
    assert_eq!(canonical("not (a: 1 or b: 2 and not c: 3)"), "not a: 1 and (c: 3 or not b: 2)");
}

#[test]
fn order_case_spacing_and_repeats_make_no_difference() {
    for text in [
        "region: EU and not country: GB",
        "(region: EU) AND (not country: GB)",
        "NOT Country:uk\r\n\tand REGION :eu and ((region: EU))",
        "not (country: GB or not region: EU or country: UK)",
        "not not not country: GB and (region: EU or region: eu)",
        "\u{feff}region:\u{a0}“EU”\u{202f}and not country: 'gb'\u{200b}",
    ] {
        assert_eq!(canonical(text), "region: EU and not country: GB", "{text}");
    }
}

#[test]
fn codes_that_look_like_words_are_values() {
    assert_eq!(
        canonical("country: no or country: na or country: in or colo: or or colo: and and not colo: not"),
        "colo: OR or country: IN or country: NA or country: NO or (colo: AND and not colo: NOT)"
    );
}

#[test]
fn every_token_is_consumed() {
    for tail in ["not b: 2", "b: 2", "(b: 2)", ")", "and", "or not", ", 2", ":", "; b: 2", "# why", "\0", "xor b: 2"] {
        assert!(parse_abe(&format!("(a: 1) {tail}")).is_err(), "{tail}");
        assert!(parse_abe(&format!("a: 1 {tail}")).is_err(), "{tail}");
    }
}

#[test]
fn blank_text_is_not_a_policy() {
    for text in ["", " \n", "\u{a0}\u{200b}", "()", "not", "country: \"\""] {
        refusal(text);
    }
}

#[test]
fn errors_point_at_the_fault_and_suggest_a_repair() {
    for (text, fault, suggestion) in [
        ("not contry: FR", "contry", Some("country")),
        ("not country: FRA", "FRA", Some("FR")),
        ("not country: Germany", "Germany", Some("DE")),
        ("not country: Austria", "Austria", Some("AT")),
        ("not country: FRR", "FRR", Some("FR")),
        ("not country: UAE", "UAE", None),
        ("not country: ZZ", "ZZ", None),
        ("region: Europe", "Europe", Some("EU")),
        ("region: APCA", "APCA", Some("APAC")),
        ("not country: eu", "country: eu", Some("region: EU")),
        ("region: UK", "region: UK", Some("country: GB")),
        ("region: NA", "NA", None),
        ("not security: hihg", "hihg", Some("high")),
        ("not compliance: fip", "fip", Some("fips")),
        ("country: US or DE", "DE", Some("country: DE")),
        ("not country: US or DE", "DE", None),
        ("country: not FR", "country: not FR", Some("not country: FR")),
        ("country != FR", "country != FR", Some("not country: FR")),
        ("region: EU && country: DE", "&&", Some("and")),
        ("region: EU adn country: DE", "adn", Some("and")),
        ("region: EU not country: FR", "not", Some("and not")),
        ("country: US or (region: EU", "(", None),
        ("“region: EU”", "“", None),
        ("region:\u{a0}EU and 🇫🇷", "🇫", None),
    ] {
        let error = refusal(text);
        let span = error.span.expect(text);
        let units: Vec<u16> = text.encode_utf16().collect();
        assert_eq!(String::from_utf16_lossy(&units[span.start..span.end]), fault, "{text}");
        assert_eq!(error.suggestion.as_deref(), suggestion, "{text}");
    }
}

#[test]
fn messages_carry_no_control_characters() {
    assert!(refusal("region: \"\u{1b}[2J\u{202e}\"").reason.contains("<U+001B>[2J<U+202E>"));
}

#[test]
fn compiled_labels_cannot_be_named() {
    for text in ["_enrolled: yes", "not _state: FR", "region.EU: territory", "not REGION.eu: yes", "not: x"] {
        assert!(canonicalise(text).unwrap_err().reason.contains("reserved"), "{text}");
        assert!(refusal(text).reason.contains("reserved"), "{text}");
    }
}

#[test]
fn raw_policies_keep_labels_and_values_as_given() {
    assert_eq!(parse_abe("NOT (Country: uk OR _x.Y: 1)").unwrap().to_string(), "not Country: uk and not _x.Y: 1");
    assert!(parse_abe("a: \"1 or b\"").is_err());
}

#[test]
fn each_limit_admits_its_value_and_no_more() {
    let tests = |count: usize| (0..count).map(|n| format!("a: {n}")).collect::<Vec<_>>().join(" or ");
    let nested = |depth: usize| format!("{}a: 1{}", "(".repeat(depth), ")".repeat(depth));
    let negated = |count: usize| format!("{}a: 1", "not ".repeat(count));
    let padded = |bytes: usize| format!("{:bytes$}", "a: 1");
    let cases: [(&dyn Fn(usize) -> String, usize); 4] =
        [(&tests, MAX_TESTS), (&nested, MAX_DEPTH), (&negated, MAX_DEPTH), (&padded, MAX_BYTES)];
    for (text, limit) in cases {
        assert!(CompiledPolicy::new(&canonicalise(&text(limit)).unwrap()).is_ok());
        assert!(parse_abe(&text(limit + 1)).unwrap_err().reason.contains(&limit.to_string()));
    }
    assert!(parse_abe(&"(".repeat(MAX_BYTES)).unwrap_err().reason.contains("deeper"));
}

#[test]
fn the_deepest_policy_has_a_canonical_text_that_parses() {
    let levels: String = (0..MAX_DEPTH).map(|n| format!("a: {n} or b: {n} and (")).collect();
    let text = format!("{levels}c: 1 or c: 2{}", ")".repeat(MAX_DEPTH));
    let compiled = CompiledPolicy::new(&canonicalise(&text).unwrap()).unwrap();
    assert_eq!(canonical(&compiled.canonical), compiled.canonical);
}

#[test]
fn a_policy_that_outgrows_the_limit_when_compiled_is_refused() {
    let tests: Vec<String> = (0..MAX_TESTS).map(|n| format!("region:{n:050}")).collect();
    let expr = canonicalise(&tests.join(" or ")).unwrap();
    assert!(CompiledPolicy::new(&expr).unwrap_err().reason.contains("once compiled"));
}
