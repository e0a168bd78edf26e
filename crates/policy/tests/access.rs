use geokey_policy::{CompiledPolicy, PolicyError, Site, Term, Vocabulary, parse_abe, regions_of};

fn site(id: &str, country: &str, labels: &[(&str, &str)]) -> Result<Site, PolicyError> {
    let terms: Vec<Term> = labels.iter().map(|(label, value)| Term::new(label, value)).collect();
    Site::new(id, country, 0.0, id == "RELAY", &terms)
}

fn holders(policy: &str, sites: &[Site]) -> String {
    let vocabulary = Vocabulary::new(sites).unwrap();
    let abe = parse_abe(&CompiledPolicy::new(&vocabulary.parse(policy).unwrap()).unwrap().abe).unwrap();
    let holding = sites.iter().filter(|site| abe.is_satisfied_by(&vocabulary.attributes_of(site)));
    holding.map(Site::id).collect::<Vec<_>>().join(" ")
}

#[test]
fn territories_are_read_narrowly_in_both_directions() {
    let sites = ["CN", "DE", "FR", "GU", "HK", "NO", "RE", "SJ", "US"].map(|code| site(code, code, &[]).unwrap());
    for (policy, expected) in [
        ("country: FR", "FR"),
        ("not not country: FR", "FR"),
        ("not country: FR", "CN DE GU HK NO SJ US"),
        ("not country: RE", "CN DE FR GU HK NO SJ US"),
        ("not (country: CN or country: US)", "DE FR NO RE SJ"),
        ("region: EU", "DE FR"),
        ("not region: EU", "CN GU HK NO SJ US"),
        ("region: EEA", "DE FR NO"),
        ("not region: EEA", "CN GU HK US"),
        ("region: AFR", "RE"),
        ("not region: OC", "CN DE FR HK NO RE SJ US"),
        ("not region: ENAM and not region: WNAM", "CN DE FR HK NO RE SJ"),
        ("country: RE or not country: FR and region: EU", "DE RE"),
    ] {
        assert_eq!(holders(policy, &sites), expected, "{policy}");
    }
}

#[test]
fn the_inventory_is_normalised_like_a_policy() {
    let sites = [
        site("lhr", " uk", &[("Data Class", "Top  Secret"), ("COMPLIANCE", "ISO 27001; FIPS")]).unwrap(),
        site("ath", "el", &[("data-class", "open"), ("compliance", "fips fedramp")]).unwrap(),
    ];
    assert_eq!(holders("not country: GB", &sites), "ATH");
    assert_eq!(holders("not country: GR", &sites), "LHR");
    assert_eq!(holders("not colo: Lhr", &sites), "ATH");
    assert_eq!(holders("not data-class: \"top secret\"", &sites), "ATH");
    assert_eq!(holders("not compliance: iso27001", &sites), "ATH");
    assert_eq!(holders("not compliance: fips", &sites), "");
}

#[test]
fn a_missing_label_satisfies_neither_but_a_set_is_never_missing() {
    let sites = [
        site("A", "SE", &[("tier", "gold"), ("security", "high"), ("region", "nordics"), ("compliance", "soc2")]),
        site("B", "DE", &[("tier", "silver"), ("security", "standard")]),
        site("C", "DE", &[("tier", " "), ("security", "")]),
    ]
    .map(Result::unwrap);
    for (test, negation) in
        [("tier: gold", "B"), ("security: high", "B"), ("region: NORDICS", "B C"), ("compliance: soc2", "B C")]
    {
        assert_eq!(holders(test, &sites), "A");
        assert_eq!(holders(&format!("not {test}"), &sites), negation);
    }
}

#[test]
fn a_relay_satisfies_everywhere_and_nothing_else() {
    let sites = [site("RELAY", "DE", &[("security", "high")]).unwrap(), site("CDG", "FR", &[]).unwrap()];
    let relay = Vocabulary::new(&sites).unwrap().attributes_of(&sites[0]);
    assert_eq!(relay.len(), 1);
    assert!(parse_abe(&CompiledPolicy::everywhere().abe).unwrap().is_satisfied_by(&relay));
    let policy = "colo: RELAY or security: high or not (colo: CDG and country: FR and region: EU)";
    assert_eq!(holders(policy, &sites), "");
}

#[test]
fn the_inventory_cannot_set_what_is_reserved_derived_or_unclear() {
    for (label, value, cause) in [
        ("_state", "DE", "reserved"),
        (" _Enrolled", "yes", "reserved"),
        ("region.EU", "yes", "reserved"),
        ("Country", "DE", "derived"),
        ("colo", "FRA", "derived"),
        ("region", "eu", "built in"),
        ("region", "west; EEA", "built in"),
        ("security", "hgih", "`high` or `standard`"),
        ("security", "high,standard", "one value"),
        ("compliance", "fips soc2", "ambiguous"),
        ("tier", "-", "no letter or digit"),
        ("tier", "gold or a: b", "only letters"),
    ] {
        let reason = site("IAD", "US", &[(label, value)]).expect_err(value).reason;
        assert!(reason.contains(cause), "{label}: {reason}");
    }
    assert!(site("FRA", "DE", &[("region", "EU")]).unwrap().own_terms().is_empty());
    assert!(Site::new("IAD", "US", f64::NAN, false, &[]).is_err());
}

#[test]
fn north_america_divides_by_longitude() {
    for (lon, region) in [(-77.5, "ENAM"), (-100.0, "ENAM"), (-100.1, "WNAM"), (-157.9, "WNAM"), (173.2, "WNAM")] {
        assert_eq!(regions_of("US", lon), [region]);
    }
}

#[test]
fn the_european_groups_have_their_members() {
    let codes = ('A'..='Z').flat_map(|first| ('A'..='Z').map(move |second| format!("{first}{second}")));
    let members = |region| codes.clone().filter(|code| regions_of(code, 0.0).contains(&region)).count();
    assert_eq!((members("EU"), members("EEA")), (27, 30));
}

#[test]
fn an_inventory_cannot_grow_every_key_without_bound() {
    let sites: Vec<Site> = (0..65).map(|n| site("A", "DE", &[("region", &format!("r{n}"))]).unwrap()).collect();
    assert!(Vocabulary::new(&sites[..64]).is_ok());
    assert!(Vocabulary::new(&sites).unwrap_err().reason.contains("at most 64"));
}
