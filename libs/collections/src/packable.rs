use std::borrow::Cow;

use serde::{Deserialize, Serialize, de::DeserializeOwned};

/// A value that can be put away in a fraction of the room, and comes back the same.
#[derive(Clone, Serialize, Deserialize)]
pub struct Packable<T>(Form<T>);

#[derive(Clone, Serialize, Deserialize)]
enum Form<T> {
    Open(T),
    Packed(Box<[u8]>),
}

impl<T: Default> Default for Packable<T> {
    fn default() -> Self {
        Self(Form::Open(T::default()))
    }
}

impl<T: Clone + Serialize + DeserializeOwned> Packable<T> {
    /// One that is packed stays so, and is unpacked for each read.
    #[inline]
    pub fn read(&self) -> Cow<'_, T> {
        match &self.0 {
            Form::Open(value) => Cow::Borrowed(value),
            Form::Packed(bytes) => Cow::Owned(unpack(bytes)),
        }
    }

    #[inline]
    pub fn if_open(&self) -> Option<&T> {
        match &self.0 {
            Form::Open(value) => Some(value),
            Form::Packed(_) => None,
        }
    }

    #[inline]
    pub fn open(&mut self) -> &mut T {
        if let Form::Packed(bytes) = &self.0 {
            self.0 = Form::Open(unpack(bytes));
        }
        match &mut self.0 {
            Form::Open(value) => value,
            Form::Packed(_) => unreachable!("it was just unpacked"),
        }
    }

    pub fn pack(&mut self) {
        if let Form::Open(value) = &self.0 {
            let bytes = postcard::to_stdvec(value).expect("all state fits a snapshot's format");
            self.0 = Form::Packed(bytes.as_slice().into());
        }
    }
}

#[cold]
fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> T {
    postcard::from_bytes(bytes).expect("this build packed it")
}
