//! What a GPU's renderers have compiled, so that going back to a preset or a method is instant.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub struct Recent<T> {
    /// The most recently used first.
    items: Mutex<VecDeque<Arc<T>>>,
    most: usize,
}

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self::keeping(96)
    }
}

impl<T> Recent<T> {
    pub fn keeping(most: usize) -> Self {
        Self { items: Mutex::default(), most }
    }

    fn items(&self) -> MutexGuard<'_, VecDeque<Arc<T>>> {
        self.items.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add(&self, item: T) -> Arc<T> {
        let (mut items, item) = (self.items(), Arc::new(item));
        items.push_front(item.clone());
        items.truncate(self.most);
        item
    }

    pub fn find(&self, is_wanted: impl Fn(&T) -> bool) -> Option<Arc<T>> {
        self.best(|item| is_wanted(item).then_some(()))
    }

    /// The one of the lowest rank, among those that have one.
    pub fn best<Rank: Ord>(&self, rank: impl Fn(&T) -> Option<Rank>) -> Option<Arc<T>> {
        let mut items = self.items();
        let (_, index) = items.iter().enumerate().filter_map(|(index, item)| Some((rank(item)?, index))).min()?;
        items.make_contiguous()[..=index].rotate_right(1);
        items.front().cloned()
    }
}
