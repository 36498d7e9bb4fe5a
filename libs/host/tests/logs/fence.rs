use tollgate_log::{Appended, Cursors, Log, LogError, Message};

use crate::{chaos::Fate, memory::Memory};

async fn append(log: &mut Log<Memory>, text: &str) -> Result<Appended, LogError> {
    log.append(text.to_owned().into(), Cursors::new()).await
}

async fn holding(commits: &[&str]) -> (Memory, Log<Memory>) {
    let store = Memory::default();
    let mut log = store.log();
    for text in commits {
        assert_eq!(append(&mut log, text).await, Ok(Appended::Stored));
    }
    (store, log)
}

#[track_caller]
fn assert_halts<T: std::fmt::Debug>(result: Result<T, LogError>, saying: &str) {
    assert!(
        matches!(&result, Err(LogError::Halt(halt)) if halt.0.contains(saying)),
        "{result:?}"
    );
}

#[tokio::test]
async fn of_two_writers_one_wins_the_slot_and_the_other_reads_on() {
    let (store, _) = holding(&["won\n"]).await;
    let mut loser = store.log();
    assert_eq!(append(&mut loser, "lost\n").await, Ok(Appended::Lost));
    assert_eq!(loser.next().await.unwrap().unwrap().body, "won\n");
    assert_eq!(append(&mut loser, "next\n").await, Ok(Appended::Stored));
    assert_eq!(store.text().await, "won\nnext\n");
}

#[tokio::test]
async fn what_is_stored_settles_an_append_with_no_answer() {
    let (store, mut log) = holding(&[]).await;
    store
        .contents()
        .fates
        .extend([Fate::StoredUnacknowledged, Fate::Dropped]);
    assert_eq!(append(&mut log, "a\n").await, Ok(Appended::Stored));
    assert!(matches!(
        append(&mut log, "b\n").await,
        Err(LogError::Unavailable(_))
    ));
    assert_eq!(store.text().await, "a\n");
}

#[tokio::test(start_paused = true)]
async fn parts_mean_nothing_until_the_last_and_a_successor_supersedes_them() {
    let (store, mut log) = holding(&[]).await;
    store
        .contents()
        .fates
        .extend([Fate::Stored, Fate::Stored, Fate::Dropped]);
    assert!(append(&mut log, &"first try\n".repeat(500)).await.is_err());
    assert_eq!(
        (store.text().await.as_str(), store.contents().messages.len()),
        ("", 2)
    );

    let mut successor = store.log();
    let large = "second\n".repeat(500) + &"x".repeat(5000) + "\n";
    while append(&mut successor, &large).await == Ok(Appended::Lost) {
        assert!(successor.next().await.unwrap().is_none());
    }
    assert_eq!((store.text().await, successor.position()), (large, 501));
}

#[tokio::test]
async fn the_chain_links_over_a_stray_message() {
    let (store, mut log) = holding(&["a\n"]).await;
    store.contents().messages.push(Message {
        payload: "hello".into(),
        marked_as_commit: false,
    });
    assert_eq!(append(&mut log, "b\n").await, Ok(Appended::Lost));
    assert!(log.next().await.unwrap().is_none());
    assert_eq!(append(&mut log, "b\n").await, Ok(Appended::Stored));
    assert_eq!(store.text().await, "a\nb\n");
}

#[tokio::test]
async fn any_changed_byte_of_a_commit_halts_its_reader() {
    let (store, _) = holding(&["a\n", "b\n"]).await;
    let whole = store.contents().messages[1].payload.clone();
    for index in 0..whole.len() {
        let mut damaged = whole.to_vec();
        damaged[index] ^= 1;
        store.contents().messages[1].payload = damaged.into();
        assert_halts(store.commits().await, "message 2 of MEMORY is damaged");
    }
    store.contents().messages[1].payload = r#"{"tollgate":2}"#.into();
    assert_halts(store.commits().await, "upgrade Tollgate");
}

#[tokio::test(start_paused = true)]
async fn a_log_that_lost_commits_halts_whoever_had_read_them() {
    let (store, mut log) = holding(&["a\n", "b\n", "c\n"]).await;
    let cursor = store.commits().await.unwrap()[1].cursor;
    store.contents().messages.remove(1);
    assert_halts(
        store.commits().await,
        "does not follow the commit before it",
    );
    assert_halts(log.refresh().await, "is gone");

    let (rewritten, _) = holding(&["a\n", "other\n"]).await;
    assert_halts(rewritten.log().seek(cursor).await, "the log lost its tail");
}

#[tokio::test(start_paused = true)]
async fn a_false_hint_invents_no_commit_and_a_lost_one_only_delays_it() {
    let (store, mut writer) = holding(&["a\n"]).await;
    let mut reader = store.log();
    assert_eq!(reader.poll_tip().await, Ok(true));
    assert_eq!(reader.next().await.unwrap().unwrap().body, "a\n");
    for hint in [0, 2, 3, u64::MAX] {
        store.contents().hint = Some(hint);
        assert_eq!(reader.poll_tip().await, Ok(false));
        assert!(reader.next().await.unwrap().is_none());
    }

    assert_eq!(append(&mut writer, "b\n").await, Ok(Appended::Stored));
    store.contents().hint = Some(1);
    assert_eq!(reader.poll_tip().await, Ok(false));
    tokio::time::sleep(std::time::Duration::from_millis(500)).await;
    assert_eq!(reader.poll_tip().await, Ok(true));
    assert_eq!(reader.next().await.unwrap().unwrap().body, "b\n");

    for body in ["c\n", "d\n"] {
        assert_eq!(append(&mut writer, body).await, Ok(Appended::Stored));
    }
    store.contents().hint = Some(6);
    assert_eq!(reader.poll_tip().await, Ok(true));
    for body in [Some("c\n"), Some("d\n"), None] {
        assert_eq!(
            reader.next().await.unwrap().map(|commit| commit.body),
            body.map(Into::into)
        );
    }
}
