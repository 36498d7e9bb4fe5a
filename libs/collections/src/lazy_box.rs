use std::ops::{Deref, DerefMut};

use serde::{Deserialize, Serialize};

/// What most players or worlds have none of. It reads as its default, and takes room only once it is written to.
#[derive(Default, Serialize, Deserialize)]
pub struct LazyBox<T>(Option<Box<T>>);

/// A type with one default value for all to read.
pub trait SharedDefault: Default + 'static {
    fn shared_default() -> &'static Self;
}

/// Implements [`SharedDefault`].
#[macro_export]
macro_rules! shared_default {
    ($name:ty) => {
        impl $crate::SharedDefault for $name {
            fn shared_default() -> &'static Self {
                static DEFAULT: std::sync::LazyLock<$name> =
                    std::sync::LazyLock::new(<$name>::default);
                &DEFAULT
            }
        }
    };
}

impl<T> LazyBox<T> {
    /// For a change that means nothing to the default.
    pub fn get_mut(&mut self) -> Option<&mut T> {
        self.0.as_deref_mut()
    }
}

impl<T: SharedDefault> Deref for LazyBox<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_deref().unwrap_or_else(|| T::shared_default())
    }
}

impl<T: SharedDefault> DerefMut for LazyBox<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.0.get_or_insert_default()
    }
}
