use anyhow::{Context, Result};
use serde_json::json;
use tollgate_events::{
    Id,
    derived::{Derived, Outcome, Receipt},
    diagnose::{printable, quote},
    to_json,
};
use tollgate_payout::explain::{self, Step};

use crate::{connection::Connection, outcome::No, output};

/// Show the receipt for one action: the gate and each step, with its factor, the running total and the reason
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tollgate explain --world demo swing-4")]
pub(crate) struct Explain {
    #[arg(long)]
    world: Id,
    /// The id that the action was sent with. Any other event's id shows what that event caused
    #[arg(allow_negative_numbers = true)]
    id: Id,
    /// Print the same as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    connection: Connection,
}

impl Explain {
    pub(crate) async fn run(self) -> Result<()> {
        let database = self.connection.database().await?;
        let mut events = database.caused_by(&self.world, &self.id).await?;
        // An id can be used again once it has been forgotten.
        let is_verdict =
            |event: &Derived| matches!(event.body, Outcome::PayoutIssued(_) | Outcome::PayoutSkipped(_));
        if let Some(latest) = events.iter().rposition(is_verdict) {
            if events[..latest].iter().any(is_verdict) {
                output::note("this id has been used more than once; this is its latest use");
            }
            let verdict = events.remove(latest);
            events.retain(|event| event.at == verdict.at && !is_verdict(event));
            events.insert(0, verdict);
        }
        let Some(first) = events.first() else {
            let (id, world) = (quote(&self.id), quote(&self.world));
            return Err(No(format!(
                "SQL shows nothing for {id} in the world {world}; `tollgate status` shows if it lags"
            ))
            .into());
        };
        let steps = match &first.body {
            Outcome::PayoutIssued(receipt) => {
                let book = database.rule_book(&self.world, receipt.rules_version).await?;
                explain::steps(
                    receipt,
                    &book.context("the receipt's rule book is not in SQL")?.payout_rules()?,
                )
            }
            _ => Vec::new(),
        };
        if self.json { print_json(first, &steps, &events) } else { print_text(first, &steps, &events) }
    }
}

fn print_json(first: &Derived, steps: &[Step], events: &[Derived]) -> Result<()> {
    let mut document =
        json!({ "world": first.world, "id": first.cause, "player": first.player, "at": first.at });
    document["outcome"] = json!(match first.body {
        Outcome::PayoutSkipped(_) => "skipped",
        Outcome::RequestRefused(_) => "refused",
        _ => "applied",
    });
    if let (Some(document), serde_json::Value::Object(data)) = (document.as_object_mut(), json!(first.body)) {
        document.extend(data);
    }
    document["steps"] = json!(steps);
    document["events"] = json!(events);
    Ok(output::json(&document)?)
}

fn print_text(first: &Derived, steps: &[Step], events: &[Derived]) -> Result<()> {
    let by = first.player.as_ref().map(|player| format!(", by {player}")).unwrap_or_default();
    output::line(format_args!("{} in {}{by}, at {}", first.cause, first.world, first.at))?;
    for event in events {
        match &event.body {
            Outcome::PayoutIssued(receipt) => print_receipt(receipt, steps)?,
            Outcome::PayoutSkipped(skip) => {
                output::line(format_args!(
                    "{} was not paid: {}: {}",
                    skip.action,
                    skip.reason,
                    printable(&skip.message)
                ))?;
            }
            Outcome::RequestRefused(refusal) => {
                output::line(format_args!("Refused: {}: {}", refusal.reason, printable(&refusal.message)))?;
            }
            other => output::line(format_args!("{} {}", other.type_name(), printable(&to_json(other))))?,
        }
    }
    Ok(())
}

fn print_receipt(receipt: &Receipt, steps: &[Step]) -> Result<()> {
    let Receipt { action, profession, base, gross, tax, net, xp, currency, company, rules_version, .. } =
        receipt;
    output::line(format_args!(
        "{action} as {profession}: base {base} {currency}, under rule book {rules_version}\n"
    ))?;
    let row = |Step { step, name, factor, multiplier, total, reason }: &Step| {
        let factor = factor.map(|factor| factor.to_string()).unwrap_or_default();
        [
            step.to_string(),
            name.to_string(),
            factor,
            multiplier.to_string(),
            total.to_string(),
            reason.clone(),
        ]
    };
    output::table(["step", "name", "factor", "multiplier", "total", "reason"], steps.iter().map(row))?;
    let payee = company.as_ref().map_or("the wallet".into(), |company| format!("the company {company}"));
    Ok(output::line(format_args!(
        "\ngross {gross}, tax {tax}, net {net} {currency} to {payee}; {xp} {profession} XP"
    ))?)
}
