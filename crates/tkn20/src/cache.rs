//! A bounded memo for work that depends only on labels and values.

use std::sync::{Arc, Mutex, PoisonError};

/// Keeps the `CAPACITY` most recently used entries. A search costs nothing beside the work that an entry saves.
pub struct Cache<K, V, const CAPACITY: usize>(Mutex<Vec<(K, Arc<V>)>>);

impl<K: PartialEq, V, const CAPACITY: usize> Cache<K, V, CAPACITY> {
    pub const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    pub fn get_or_insert_with(&self, key: K, make: impl FnOnce() -> V) -> Arc<V> {
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let value = match entries.iter().position(|(known, _)| *known == key) {
            Some(index) => entries.remove(index).1,
            None => Arc::new(make()),
        };
        entries.truncate(CAPACITY - 1);
        entries.insert(0, (key, Arc::clone(&value)));
        value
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
