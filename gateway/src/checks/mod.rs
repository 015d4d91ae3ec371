//! What must hold of our parsers, whatever bytes they are given. Each check panics if it does not.
//! The property tests beside it and the targets in `fuzz/` both call it.

mod address;
mod challenge;
mod token;

pub use address::forwarded_address;
pub use challenge::challenge;
pub use token::token;

/// Reads `input` as a place, a length to cut there, and bytes to put in. Damage to something
/// honest gets much further into a parser than noise does.
fn edited(honest: &[u8], input: &[u8]) -> Vec<u8> {
    let Some((&[low, high, cut], insert)) = input.split_first_chunk() else { return honest.into() };
    let at = usize::from(u16::from_le_bytes([low, high])) % (honest.len() + 1);
    let rest = honest.get(at + usize::from(cut)..).unwrap_or_default();
    [&honest[..at], insert, rest].concat()
}

#[cfg(test)]
mod inputs {
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    pub fn seeded() -> ProptestConfig {
        let (rng_seed, failure_persistence) = (RngSeed::Fixed(1), None);
        ProptestConfig { cases: 1000, rng_seed, failure_persistence, ..ProptestConfig::default() }
    }

    pub fn noise() -> impl Strategy<Value = Vec<u8>> {
        vec(any::<u8>(), 0..400)
    }

    /// Small ones, for [`super::edited`].
    pub fn edits() -> impl Strategy<Value = Vec<u8>> {
        (any::<[u8; 2]>(), 0..3_u8, "[0-9a-f]{0,2}|[ -~]{0,2}")
            .prop_map(|(at, cut, insert)| [&at[..], &[cut], insert.as_bytes()].concat())
    }
}
