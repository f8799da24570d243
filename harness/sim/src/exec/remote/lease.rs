//! A lock that its holder owns, as a running controller borrows nothing.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Condvar, Mutex};

const UNPOISONED: &str = "moving a value cannot panic";

/// A value that one holder has at a time.
pub struct Shared<T> {
    idle: Mutex<Option<T>>,
    returned: Condvar,
}

/// Gives the value back when it is dropped.
pub struct Lease<T> {
    value: Option<T>,
    home: Arc<Shared<T>>,
}

impl<T> Shared<T> {
    pub fn new(value: T) -> Arc<Self> {
        Arc::new(Self {
            idle: Mutex::new(Some(value)),
            returned: Condvar::new(),
        })
    }

    /// Waits until nobody else has the value.
    pub fn lease(self: &Arc<Self>) -> Lease<T> {
        let idle = self.idle.lock().expect(UNPOISONED);
        let idle = self.returned.wait_while(idle, |idle| idle.is_none());
        Lease {
            value: idle.expect(UNPOISONED).take(),
            home: Arc::clone(self),
        }
    }
}

impl<T> Deref for Lease<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.value.as_ref().expect("it is held until the drop")
    }
}

impl<T> DerefMut for Lease<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.value.as_mut().expect("it is held until the drop")
    }
}

impl<T> Drop for Lease<T> {
    fn drop(&mut self) {
        *self.home.idle.lock().expect(UNPOISONED) = self.value.take();
        self.home.returned.notify_one();
    }
}
