use std::sync::Arc;

use anyhow::{Context, Result};
use serde_json::json;
use tollgate_audit::Report;
use tollgate_events::{
    Id,
    derived::{Derived, DerivedBody, LevelReached, Receipt, TownFact, town::Siege},
    diagnose::{printable, quote},
    to_json,
};
use tollgate_payout::explain::{self, Step};
use tollgate_projections::queries::keep_latest_use;

use crate::{connection::Connection, exit::DataError, output};

/// Show the receipt for one action: the gate and each step, with its factor, the running total and
/// the reason
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tollgate explain --world demo swing-4")]
pub(crate) struct Explain {
    #[arg(long)]
    world: Id,
    /// The id that the action was sent with. Any other event's id shows what that event caused, and
    /// a level-up or a siege can be named by its own
    #[arg(allow_negative_numbers = true)]
    id: Id,
    /// Decide the world afresh from its input log, and check that this comes out the same
    #[arg(long)]
    verify: bool,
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
        let verified = if self.verify {
            Some(self.verify(&events).await?)
        } else {
            None
        };
        if keep_latest_use(&mut events) {
            output::note("this id has been used more than once; this is its latest use");
        }
        let Some(first) = events.first() else {
            let id = quote(&self.id);
            let world = quote(&self.world);
            let why = match database.input_type(&self.world, &self.id).await? {
                Some(kind) => {
                    format!("{id} is a stored `{kind}`, and SQL has no event that it caused")
                }
                None => format!(
                    "SQL shows nothing for {id} in the world {world}; `tollgate status` shows if \
                     it lags"
                ),
            };
            return Err(DataError(why).into());
        };
        let steps = match &first.body {
            DerivedBody::PayoutIssued(receipt) => {
                let book = database
                    .rule_book(&self.world, receipt.rules_version)
                    .await?;
                explain::steps(
                    receipt,
                    &book
                        .context("the receipt's rule book is not in SQL")?
                        .payout_rules()?,
                )
            }
            _ => Vec::new(),
        };
        let player = match first.cause == self.id {
            true => database.sender_of(&events).await?,
            false => first.player.clone(),
        };
        if self.json {
            print_json(first, player, &steps, &events, verified.as_ref())
        } else {
            print_text(first, player, &steps, &events)
        }?;
        match verified {
            Some(report) if report.mismatches > 0 => Err(DataError(
                report
                    .details
                    .iter()
                    .map(ToString::to_string)
                    .collect::<Vec<_>>()
                    .join("\n"),
            )
            .into()),
            Some(_) if !self.json => {
                Ok(output::line("Verified: the input log gives exactly this.")?)
            }
            _ => Ok(()),
        }
    }

    async fn verify(&self, shown: &[Derived]) -> Result<Report> {
        tollgate_audit::verify(&self.connection.broker().await?, shown, Arc::new(|_| {})).await
    }
}

fn print_json(
    first: &Derived,
    player: Option<Id>,
    steps: &[Step],
    events: &[Derived],
    verified: Option<&Report>,
) -> Result<()> {
    let mut document =
        json!({ "world": first.world, "id": first.cause, "player": player, "at": first.at });
    document["outcome"] = json!(match first.body {
        DerivedBody::PayoutSkipped(_) => "skipped",
        DerivedBody::RequestRefused(_) => "refused",
        _ => "applied",
    });
    if let (Some(document), serde_json::Value::Object(data)) =
        (document.as_object_mut(), json!(first.body))
    {
        document.extend(data);
    }
    document["steps"] = json!(steps);
    document["verified"] = json!(verified.map(|report| report.mismatches == 0));
    document["events"] = json!(events);
    Ok(output::json(&document)?)
}

fn print_text(
    first: &Derived,
    sender: Option<Id>,
    steps: &[Step],
    events: &[Derived],
) -> Result<()> {
    let by = sender
        .map(|player| format!(", by {player}"))
        .unwrap_or_default();
    output::line(format_args!(
        "{} in {}{by}, at {}",
        first.cause, first.world, first.at
    ))?;
    for event in events {
        match &event.body {
            DerivedBody::PayoutIssued(receipt) => print_receipt(receipt, steps)?,
            DerivedBody::PayoutSkipped(skip) => {
                output::line(format_args!(
                    "{} was not paid: {}: {}",
                    skip.action,
                    skip.reason,
                    printable(&skip.message())
                ))?;
            }
            DerivedBody::RequestRefused(refusal) => {
                output::line(format_args!(
                    "Refused: {}: {}",
                    refusal.reason,
                    printable(&refusal.message())
                ))?;
            }
            DerivedBody::LevelReached(LevelReached { skill, level }) => {
                let player = event.player.as_deref().unwrap_or_default();
                output::line(format_args!(
                    "{player} reached {skill} level {level} at {}",
                    event.at
                ))?;
            }
            other => output::line(siege_in_words(other).unwrap_or_else(|| {
                format!("{} {}", other.type_name(), printable(&to_json(other)))
            }))?,
        }
    }
    Ok(())
}

fn siege_in_words(outcome: &DerivedBody) -> Option<String> {
    let DerivedBody::Town(in_town) = outcome else {
        return None;
    };
    let TownFact::SiegeResolved(Siege {
        night,
        attack,
        defence,
        breached,
        monsters,
        sentry,
    }) = in_town.fact
    else {
        return None;
    };
    let by_age = attack.saturating_sub(monsters);
    let built = defence.saturating_sub(sentry);
    let result = if breached == 0 {
        "The town held".into()
    } else {
        format!("{breached} got in")
    };
    Some(format!(
        "Night {night} in {}: attack {attack} ({by_age} for its age and level, \
         {monsters} in hordes) against defence {defence} ({built} built, {sentry} from the \
         sentry). {result}.",
        in_town.town
    ))
}

fn print_receipt(receipt: &Receipt, steps: &[Step]) -> Result<()> {
    let Receipt {
        profession,
        base,
        gross,
        tax,
        net,
        xp,
        currency,
        rules_version,
        ..
    } = receipt;
    let work = explain::work(receipt);
    let each = receipt.count.map_or("", |_| " each");
    output::line(format_args!(
        "{work}: base {base} {currency}{each}, under rule book {rules_version}\n"
    ))?;
    let row = |Step {
                   step,
                   name,
                   factor,
                   multiplier,
                   total,
                   reason,
               }: &Step| {
        let factor = factor.as_ref().map(ToString::to_string).unwrap_or_default();
        [
            step.to_string(),
            name.to_string(),
            factor,
            multiplier.to_string(),
            total.to_string(),
            reason.clone(),
        ]
    };
    output::table(
        ["step", "name", "factor", "multiplier", "total", "reason"],
        steps.iter().map(row),
    )?;
    let payee = explain::payee(receipt);
    Ok(output::line(format_args!(
        "\ngross {gross}, tax {tax}, net {net} {currency} {payee}; {xp} {profession} XP"
    ))?)
}
