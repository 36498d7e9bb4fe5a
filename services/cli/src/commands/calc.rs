use std::{collections::BTreeMap, path::PathBuf};

use anyhow::{Result, anyhow};
use serde_json::{Value, json};
use tollgate_engine::{
    book::Book,
    calc::{self, Snapshot},
};
use tollgate_events::{Id, diagnose::printable};

use crate::{arguments, connection::Connection, output};

/// Answer a question from a rule book's tables, with the weakest authority that went into the
/// answer
///
/// With no world it needs no server, and uses the default book's `realm` preset.
#[derive(clap::Args)]
#[command(after_help = examples())]
pub(crate) struct Calc {
    calculation: String,
    /// The calculation's arguments, and any of the player's levels, such as mining=30
    #[arg(value_name = "KEY=VALUE", value_parser = arguments::pair)]
    arguments: Vec<(String, String)>,
    /// Use this world's book. Then player=ID takes that player's levels, and from=imported their
    /// imported profile's
    #[arg(long)]
    world: Option<Id>,
    /// A TOML overlay to lay on the default book first
    #[arg(long, value_name = "FILE", conflicts_with = "world")]
    rules: Option<PathBuf>,
    /// Print the same as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    connection: Connection,
}

impl Calc {
    pub(crate) async fn run(self) -> Result<()> {
        let answer = match &self.world {
            Some(world) => {
                let arguments: Vec<_> = self
                    .arguments
                    .iter()
                    .map(|(key, value)| (key.as_str(), value.as_str()))
                    .collect();
                self.connection
                    .gateway()?
                    .get_with(
                        &["v1", "worlds", world, "calc", &self.calculation],
                        &arguments,
                    )
                    .await?
            }
            None => {
                let realm = [("progression".into(), json!({ "preset": "realm" }))];
                let mut book = Book::default().overlaid(&realm.into_iter().collect())?;
                if let Some(file) = &self.rules {
                    (_, book) = super::rules::lay(file, &book)?;
                }
                let arguments = BTreeMap::from_iter(self.arguments);
                let answer =
                    calc::calculate(&book, &self.calculation, &arguments, Snapshot::default());
                json!(answer.map_err(|fault| anyhow!(fault))?)
            }
        };
        if self.json {
            return Ok(output::json(&answer)?);
        }
        let fields = answer.as_object().into_iter().flatten();
        for (key, value) in fields
            .filter(|(key, _)| !["calculation", "preset", "known", "keys"].contains(&key.as_str()))
        {
            let rows = match value
                .as_array()
                .filter(|items| items.first().is_some_and(Value::is_object))
            {
                Some(items) => items
                    .iter()
                    .map(|item| format!("\n  {}", in_words(item)))
                    .collect(),
                None => format!(" {}", in_words(value)),
            };
            output::line(format_args!("{}:{rows}", key.replace('_', " ")))?;
        }
        Ok(())
    }
}

fn in_words(value: &Value) -> String {
    let listed = |items: Vec<String>| {
        if items.is_empty() {
            "none".into()
        } else {
            items.join(", ")
        }
    };
    match value {
        Value::Null => "-".into(),
        Value::String(text) => printable(text),
        Value::Array(items) => listed(items.iter().map(in_words).collect()),
        Value::Object(fields) => listed(
            fields
                .iter()
                .map(|(key, value)| format!("{} {}", printable(key), in_words(value)))
                .collect(),
        ),
        other => other.to_string(),
    }
}

fn examples() -> String {
    let listed = calc::calculations()
        .map(|(name, arguments)| format!("  {name:<19}{}\n", arguments.join(" ")));
    format!(
        "Calculations, with `?` on what can be left out:\n{}\nExample:\n  tollgate calc \
         mining_ticks ore=iron_ore pickaxe=iron mining=30",
        listed.collect::<String>()
    )
}
