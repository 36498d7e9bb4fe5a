use std::ops::{Deref, DerefMut};

use serde::{Deserialize, Serialize};

/// What most players have none of. It reads as its default, and takes room only once it is written to.
#[derive(Default, Serialize, Deserialize)]
pub struct Seldom<T>(Option<Box<T>>);

/// A type with one default value for all to read.
pub trait Blank: Default + 'static {
    fn blank() -> &'static Self;
}

/// Implements [`Blank`].
#[macro_export]
macro_rules! blank {
    ($name:ty) => {
        impl $crate::Blank for $name {
            fn blank() -> &'static Self {
                static BLANK: std::sync::LazyLock<$name> =
                    std::sync::LazyLock::new(<$name>::default);
                &BLANK
            }
        }
    };
}

impl<T> Seldom<T> {
    /// For a change that means nothing to the default.
    pub fn if_written(&mut self) -> Option<&mut T> {
        self.0.as_deref_mut()
    }
}

impl<T: Blank> Deref for Seldom<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_deref().unwrap_or_else(|| T::blank())
    }
}

impl<T: Blank> DerefMut for Seldom<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.0.get_or_insert_default()
    }
}
