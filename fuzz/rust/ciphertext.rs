//! The policy of a ciphertext that parses must print and evaluate, and no altered ciphertext may open.
#![no_main]

mod vectors;

use vectors::{CASES, is_sampled};

/// The version, the id, and the lengths of the body and the header.
const FORMULA_START: usize = 6 + 34 + 4 + 4;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    check(input);
    // Three lengths enclose the formula, so an edit that resizes it would otherwise never be read.
    if let Some(formula) = input.get(FORMULA_START + 2..) {
        let length = u16::from_le_bytes([input[FORMULA_START], input[FORMULA_START + 1]]);
        let formula = &formula[..formula.len().min(length.into())];
        check(&with_formula(&CASES[usize::from(input[6]) % CASES.len()].ciphertext, formula));
    }
});

fn check(ciphertext: &[u8]) {
    let Ok(policy) = tkn20::policy_of(ciphertext) else { return };
    assert!(!policy.to_string().is_empty());
    assert_eq!(tkn20::could_decrypt(&tkn20::Attributes::new(), ciphertext), Ok(false));
    if is_sampled(ciphertext, 512) && CASES.iter().all(|case| case.ciphertext != ciphertext) {
        assert!(CASES.iter().all(|case| case.key.decrypt(ciphertext).is_err()));
    }
}

fn with_formula(original: &[u8], formula: &[u8]) -> Vec<u8> {
    let (start, rest) = original.split_at(FORMULA_START);
    let old_length = u16::from_le_bytes([rest[0], rest[1]]);
    let new_length = formula.len() as u16;
    let mut out = [start, &new_length.to_le_bytes(), formula, &rest[2 + usize::from(old_length)..]].concat();
    for length in out[FORMULA_START - 8..FORMULA_START].as_chunks_mut().0 {
        *length = (u32::from_le_bytes(*length) + u32::from(new_length) - u32::from(old_length)).to_le_bytes();
    }
    out
}
