//! Why something was turned down, as arguments to a reason code. The sentence is made on the way out.

use std::fmt::Display;

use schemars::{JsonSchema, Schema};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use smol_str::{SmolStr, ToSmolStr};

use crate::{Id, Map};

pub type Args = Map<SmolStr, SmolStr>;

// A doc comment here would become the description of each event that it is flattened into.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Explanation {
    /// A sentence for people. It may be reworded in any release.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String")]
    pub message: Option<String>,
    /// The ids and figures that the sentence is made of. Events stored by version 0.1 have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "std::collections::BTreeMap<String, String>")]
    pub args: Option<Box<Args>>,
    /// The known id that is most like an unknown one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Id")]
    pub nearest: Option<Id>,
}

/// One way to word a reason code.
#[derive(Debug)]
pub struct Sentence {
    /// The types of event that it is for.
    pub types: &'static [&'static str],
    /// `None` for a type that has no `reason`.
    pub reason: Option<&'static str>,
    /// Of a reason's sentences, the first whose arguments are all there is the one.
    pub args: &'static [&'static str],
    /// Text with `{argument}` wherever one goes.
    pub template: &'static str,
}

pub enum TemplatePart<'a> {
    Text(&'a str),
    Argument(&'a str),
}

/// It follows the sentence of an event that has a `nearest`.
pub const NEAREST: &str = "; did you mean `{nearest}`?";

pub fn template_parts(template: &str) -> impl Iterator<Item = TemplatePart<'_>> {
    template
        .split(['{', '}'])
        .enumerate()
        .map(|(index, part)| match index % 2 {
            0 => TemplatePart::Text(part),
            _ => TemplatePart::Argument(part),
        })
}

fn fill<'a>(template: &'a str, argument: impl Fn(&str) -> &'a str) -> String {
    let text = |part| match part {
        TemplatePart::Text(text) => text,
        TemplatePart::Argument(name) => argument(name),
    };
    template_parts(template).map(text).collect()
}

impl Explanation {
    pub(super) fn new(args: &[(&'static str, &dyn Display)]) -> Self {
        let args = args
            .iter()
            .map(|(name, value)| (SmolStr::new_static(name), value.to_smolstr()));
        Self {
            args: Some(Box::new(args.collect())),
            ..Self::default()
        }
    }

    /// The stored sentence if there is one. Otherwise it is made from the first of `sentences` that fits.
    pub(super) fn message(&self, sentences: &[Sentence], reason: Option<&str>) -> Option<String> {
        if self.message.is_some() {
            return self.message.clone();
        }
        let args = self.args.as_ref()?;
        let fits = |sentence: &&Sentence| {
            sentence.reason == reason && sentence.args.iter().all(|name| args.contains_key(*name))
        };
        let mut message = fill(sentences.iter().find(fits)?.template, |name| &args[name]);
        if let Some(nearest) = &self.nearest {
            message += &fill(NEAREST, |_| nearest);
        }
        Some(message)
    }
}

/// For the schema of an event that always goes out with a sentence.
pub(super) fn require_message(schema: &mut Schema) {
    if let Some(Value::Array(required)) = schema.get_mut("required") {
        required.push("message".into());
    }
}
