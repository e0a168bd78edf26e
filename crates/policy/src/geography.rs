//! Countries, the states that govern them, and the built-in regions.

use std::sync::LazyLock;

/// ISO 3166-1, and `XK` for Kosovo.
pub(crate) static COUNTRIES: LazyLock<Vec<Country>> =
    LazyLock::new(|| include_str!("countries.csv").lines().skip(1).filter_map(Country::from_row).collect());

pub(crate) const REGIONS: [(&str, &str); 11] = [
    ("AFR", "Africa"),
    ("APAC", "Asia-Pacific"),
    ("EEA", "the European Economic Area"),
    ("EEUR", "Eastern Europe"),
    ("ENAM", "Eastern North America"),
    ("EU", "the European Union"),
    ("ME", "the Middle East"),
    ("OC", "Oceania"),
    ("SAM", "South America"),
    ("WEUR", "Western Europe"),
    ("WNAM", "Western North America"),
];

const EU: [&str; 27] = [
    "AT", "BE", "BG", "CY", "CZ", "DE", "DK", "EE", "ES", "FI", "FR", "GR", "HR", "HU", "IE", "IT", "LT", "LU", "LV",
    "MT", "NL", "PL", "PT", "RO", "SE", "SI", "SK",
];
const EEA_BEYOND_EU: [&str; 3] = ["IS", "LI", "NO"];

/// North America is ENAM from this meridian eastwards, and WNAM to the west of it.
const NORTH_AMERICAN_DIVIDE: f64 = -100.0;

pub(crate) struct Country {
    pub code: &'static str,
    pub alpha3: &'static str,
    /// The governing state: the country's own code, unless it is a territory.
    pub state: &'static str,
    /// Its geographic region, or `NAM` where longitude decides.
    area: &'static str,
    pub name: &'static str,
}

/// The built-in regions of a place, given a normalised country code.
pub fn regions_of(country: &str, lon: f64) -> Vec<&'static str> {
    let Some(country) = Country::find(country) else { return Vec::new() };
    // The Aleutians reach past 180°, where longitude turns positive.
    let other_half = if (NORTH_AMERICAN_DIVIDE..0.0).contains(&lon) { "WNAM" } else { "ENAM" };
    REGIONS.iter().map(|(code, _)| *code).filter(|region| *region != other_half && country.overlaps(region)).collect()
}

pub(crate) fn region_name(code: &str) -> Option<&'static str> {
    REGIONS.iter().find(|(region, _)| *region == code).map(|(_, name)| *name)
}

impl Country {
    pub fn find(code: &str) -> Option<&'static Self> {
        COUNTRIES.binary_search_by(|country| country.code.cmp(code)).ok().map(|index| &COUNTRIES[index])
    }

    /// The state that governs this country, if it is a territory.
    pub fn governor(&self) -> Option<&'static Self> {
        if self.state == self.code { None } else { Self::find(self.state) }
    }

    /// Whether any of the country lies in a built-in region.
    pub fn overlaps(&self, region: &str) -> bool {
        match region {
            "EU" => EU.contains(&self.code),
            "EEA" => EU.contains(&self.code) || EEA_BEYOND_EU.contains(&self.code),
            "ENAM" | "WNAM" => self.area == "NAM",
            _ => self.area == region && region_name(region).is_some(),
        }
    }

    fn from_row(row: &'static str) -> Option<Self> {
        let mut cells = row.split(',');
        let mut cell = || cells.next();
        Some(Self { code: cell()?, alpha3: cell()?, state: cell()?, area: cell()?, name: cell()? })
    }
}
