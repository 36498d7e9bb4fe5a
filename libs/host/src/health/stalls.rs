//! Notices work that is stuck with no error to report, as on a lock or a connection that has fallen silent.

use std::{collections::HashMap, convert::Infallible, time::Duration};

use tollgate_log::{Broker, INPUT_LOG, Log, LogError, Partition, Store};

use super::{standings, work};
use crate::metrics::Labels;

const LOOK_INTERVAL: Duration = Duration::from_secs(2);
/// Looks are counted, and not seconds, so that a process which was suspended does not wake to a stall.
const LOOKS: u32 = 10;

/// For each input log, its last message and how many inputs it held up to there.
type Tips = HashMap<Partition, (u64, u64)>;

/// Marks the work of this process that has had inputs waiting for 20 s, and has not advanced.
pub async fn notice_stalls(broker: &Broker) -> Infallible {
    let mut tips = Tips::new();
    // Where each last stood, and for how many looks it has been behind there.
    let mut seen = HashMap::<Labels, (u64, u32)>::new();
    loop {
        tokio::time::sleep(LOOK_INTERVAL).await;
        for (labels, standing) in standings(broker) {
            let position = standing.position;
            let (earlier, looks) = seen.entry(labels).or_default();
            let has_moved = std::mem::replace(earlier, position) != position;
            let backlog = if has_moved || !broker.is_connected() {
                None
            } else {
                match tip(broker, labels.partition, &mut tips).await {
                    Ok(tip) if tip <= position => None,
                    Ok(tip) => Some(format!("it is {} behind the input log", tip - position)),
                    Err(error) => Some(format!("the input log cannot be read: {error}")),
                }
            };
            *looks = backlog.as_ref().map_or(0, |_| looks.saturating_add(1));
            let stall = backlog.filter(|_| *looks > LOOKS).map(|backlog| {
                let seconds = (LOOK_INTERVAL * LOOKS).as_secs();
                let text = format!("it has not advanced for over {seconds} s, and {backlog}");
                (position, text)
            });
            if let Some(work) = work().iter_mut().find(|work| work.labels == labels) {
                work.stall = stall;
            }
        }
    }
}

/// A commit can be large, so the last one is not fetched again while the log is quiet.
async fn tip(broker: &Broker, partition: Partition, tips: &mut Tips) -> Result<u64, LogError> {
    let stream = broker.stream(partition, INPUT_LOG).await?;
    let last_seq = stream.last_seq().await?;
    let tip = tips.entry(partition).or_default();
    if tip.0 != last_seq {
        *tip = (last_seq, Log::new(stream).stored_position().await?);
    }
    Ok(tip.1)
}
