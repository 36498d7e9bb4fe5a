use std::time::Duration;

use tollgate_log::{Appended, Cursors, INPUT_LOG};

use crate::{memory::Memory, snapshot_store::MemoryStore};

/// A log of two commits, with a snapshot after each. The state is a list of words.
async fn two_snapshots() -> (Memory, MemoryStore) {
    let (store, snapshot_store) = <(Memory, MemoryStore)>::default();
    let mut log = store.log();
    let mut snapshots = snapshot_store.snapshots("test");
    for word in ["old", "new"] {
        assert_eq!(
            log.append("event\n".repeat(20).into(), Cursors::new())
                .await,
            Ok(Appended::Stored)
        );
        snapshots.offer(
            &Cursors::from([(INPUT_LOG.into(), log.cursor())]),
            &vec![word; 3000],
        );
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
    (store, snapshot_store)
}

/// The first word of the state, and the position that the log is left at.
async fn load(store: &Memory, snapshot_store: &MemoryStore) -> (Option<String>, u64) {
    let mut log = store.log();
    let (state, _) = snapshot_store
        .snapshots("test")
        .load::<Vec<String>>(&mut log)
        .await
        .unwrap();
    (state.into_iter().next(), log.position())
}

#[tokio::test(start_paused = true)]
async fn a_snapshot_that_is_damaged_torn_or_of_another_version_gives_way_to_the_one_before() {
    let (store, snapshot_store) = two_snapshots().await;
    assert_eq!(
        load(&store, &snapshot_store).await,
        (Some("new".into()), 40)
    );
    let whole = snapshot_store.values().clone();
    let edited = |key: &str, from: &str, to: &str| {
        let (revision, bytes) = &whole[key];
        assert!(String::from_utf8_lossy(bytes).contains(from));
        Some((
            *revision,
            String::from_utf8_lossy(bytes).replacen(from, to, 1).into(),
        ))
    };
    for (key, value) in [
        ("b.1", edited("b.1", "new", "naw")),
        ("b.2", None),
        ("b", edited("b", r#""build":""#, r#""build":"9"#)),
        ("b", edited("b", r#""position":40"#, r#""position":41"#)),
        ("b", edited("b", "{", "")),
    ] {
        *snapshot_store.values() = whole.clone();
        snapshot_store.values().remove(key);
        snapshot_store
            .values()
            .extend(value.map(|value| (key.to_owned(), value)));
        assert_eq!(
            load(&store, &snapshot_store).await,
            (Some("old".into()), 20),
            "{key}"
        );
    }
    snapshot_store.values().remove("a.0");
    assert_eq!(load(&store, &snapshot_store).await, (None, 0));
}

#[tokio::test(start_paused = true)]
async fn a_snapshot_that_ran_ahead_of_its_log_is_discarded_and_is_the_first_to_be_replaced() {
    let (store, snapshot_store) = two_snapshots().await;
    store.contents().messages.pop();
    let mut log = store.log();
    let mut snapshots = snapshot_store.snapshots("test");
    assert_eq!(
        snapshots.load::<Vec<String>>(&mut log).await.unwrap().0[0],
        "old"
    );

    assert_eq!(
        log.append("other\n".repeat(15).into(), Cursors::new())
            .await,
        Ok(Appended::Stored)
    );
    snapshots.offer(
        &Cursors::from([(INPUT_LOG.into(), log.cursor())]),
        &vec!["newer"],
    );
    tokio::time::sleep(Duration::from_secs(1)).await;
    assert_eq!(
        load(&store, &snapshot_store).await,
        (Some("newer".into()), 35)
    );
    snapshot_store.values().remove("b.0");
    assert_eq!(
        load(&store, &snapshot_store).await,
        (Some("old".into()), 20)
    );
}
