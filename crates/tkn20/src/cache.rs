//! A bounded memo for work that depends only on labels and values.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

/// Starts afresh when it holds `CAPACITY` entries: a fleet's labels are far fewer, so recency is not worth tracking.
pub struct Cache<K, V, const CAPACITY: usize>(Mutex<BTreeMap<K, Arc<V>>>);

impl<K: Ord, V, const CAPACITY: usize> Cache<K, V, CAPACITY> {
    pub const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    pub fn get_or_insert_with(&self, key: K, make: impl FnOnce() -> V) -> Arc<V> {
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if entries.len() >= CAPACITY && !entries.contains_key(&key) {
            entries.clear();
        }
        Arc::clone(entries.entry(key).or_insert_with(|| Arc::new(make())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn remembers_values_but_never_more_than_its_capacity() {
        let cache = Cache::<u32, u32, 4>::new();
        for key in 0..20 {
            assert_eq!(*cache.get_or_insert_with(key, || key), key);
            assert_eq!(*cache.get_or_insert_with(key, || 99), key);
            assert!(cache.0.lock().unwrap().len() <= 4);
        }
    }
}
