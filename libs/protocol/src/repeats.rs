//! Finds a key that an object has twice. Readers keep the first or the last, and nothing says which was meant.

use std::{borrow::Cow, fmt};

use serde::{
    Deserialize, Deserializer,
    de::{DeserializeSeed, Error, MapAccess, SeqAccess, Visitor},
};
use tollgate_events::{
    Set,
    diagnose::{Checked, Fault},
};

/// Looks at every depth. Whatever else is wrong with `json` is left for its reader to name.
pub fn check_no_repeated_key(json: &str) -> Checked {
    let mut found = None;
    Search(&mut found)
        .deserialize(&mut serde_json::Deserializer::from_str(json))
        .ok();
    found.map_or(Ok(()), Err)
}

/// On finding one it fails, and each level adds its own key to the fault on the way out.
struct Search<'a>(&'a mut Option<Fault>);

#[derive(Deserialize)]
#[serde(transparent)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl Search<'_> {
    fn leave<E>(&mut self, key: &str, error: E) -> E {
        *self.0 = self.0.take().map(|fault| fault.under(key));
        error
    }
}

impl<'de> DeserializeSeed<'de> for Search<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Search<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<(), A::Error> {
        let mut seen = Set::default();
        while let Some(Key(key)) = map.next_key()? {
            if seen.contains(&key) {
                *self.0 = Some(Fault::value(&[&key], "is there twice"));
                return Err(A::Error::custom("a repeated key"));
            }
            map.next_value_seed(Search(self.0))
                .map_err(|error| self.leave(&key, error))?;
            seen.insert(key);
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        for index in 0_usize.. {
            let item = items.next_element_seed(Search(self.0));
            if item
                .map_err(|error| self.leave(&index.to_string(), error))?
                .is_none()
            {
                break;
            }
        }
        Ok(())
    }

    fn visit_str<E>(self, _: &str) -> Result<(), E> {
        Ok(())
    }

    fn visit_u64<E>(self, _: u64) -> Result<(), E> {
        Ok(())
    }

    fn visit_i64<E>(self, _: i64) -> Result<(), E> {
        Ok(())
    }

    fn visit_bool<E>(self, _: bool) -> Result<(), E> {
        Ok(())
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }
}
