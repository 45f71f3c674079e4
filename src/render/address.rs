//! Shared data as a cache key.

use std::sync::{Arc, Weak};

/// The identity of shared data. The weak reference stops the address from being reused, but keeps no data alive.
#[derive(Clone)]
pub(super) struct Address(Weak<dyn Send + Sync>);

impl Address {
    pub fn of<T: Send + Sync + 'static>(data: &Arc<T>) -> Self {
        Self(Arc::<T>::downgrade(data))
    }

    pub fn as_number(&self) -> usize {
        self.0.as_ptr().addr()
    }
}

impl PartialEq for Address {
    fn eq(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0)
    }
}
