use crate::scenario::Scenario;
use serde_json::json;
use std::time::Instant;
fn cpu() -> u64 {
    std::fs::read_to_string("/proc/thread-self/schedstat")
        .ok()
        .and_then(|s| s.split(' ').next()?.parse().ok())
        .unwrap_or(0)
        / 1_000_000
}
#[test]
fn timing() {
    for (n, shared) in [(300usize, false), (3000, false), (300, true), (3000, true)] {
        let mut s = Scenario::new();
        if shared {
            s.world(
                "rules.published",
                json!({"rules":{"payout":{"shared_wallet":"farm"}}}),
            );
        }
        s.send(0, "coins.granted", json!({"amount":1000000,"reason":"x"}));
        s.send(
            0,
            "company.founded",
            json!({"company":"c","charter":"miner"}),
        );
        for p in 1..n {
            s.send(p, "profession.selected", json!({"profession":"miner"}));
            s.send(p, "company.joined", json!({"company":"c"}));
            s.send(p, "shift.started", json!({}));
            s.send(
                p,
                "action.performed",
                json!({"action":"mine.stone","pos":{"x":p,"z":0}}),
            );
        }
        let t = Instant::now();
        let c = cpu();
        if shared {
            s.world("payroll.requested", json!({"company":"c"}));
        } else {
            for p in 1..n {
                s.send(p, "company.left", json!({"company":"c"}));
            }
        }
        println!(
            "TIMING n={n} shared={shared} wall={:?} cpu={}ms",
            t.elapsed(),
            cpu() - c
        );
    }
}

use tollgate_decider::{Decider, Query, board::BoardPage};
use tollgate_events::input::Record;
fn rec(at: &str, ty: &str, player: Option<usize>, data: serde_json::Value) -> Record {
    Record::parse(&format!(r#"{{"id":"s","world":"w","type":"{ty}","at":"{at}",{}"data":{data},"received_at":"{at}"}}"#, player.map_or(String::new(),|p|format!(r#""player":"p{p}","#)))).unwrap()
}
#[test]
fn timing_night() {
    let mut s = Scenario::new();
    s.world("town.founded", json!({"town":"oak"}));
    let t0 = "2026-01-05T10:00:00Z";
    for p in 0..50_000 {
        for (ty, d) in [
            ("player.joined", json!({})),
            ("coins.granted", json!({"amount":p%1000+10,"reason":"x"})),
            ("town.joined", json!({"town":"oak"})),
        ] {
            s.services_mut()
                .decide_all(&rec(t0, ty, Some(p), d))
                .unwrap();
        }
    }
    let c = cpu();
    s.services()
        .towns
        .answer(&Query {
            world: "w".parse().unwrap(),
            topic: tollgate_town::view::Topic::Forecast("oak".parse().unwrap()),
        })
        .unwrap();
    println!("TIMING forecast {}ms", cpu() - c);
    for (at, ty, d) in [
        ("2026-01-06T00:00:00Z", "hour.struck", json!({})),
        ("2026-01-06T00:00:00Z", "day.began", json!({"day":1})),
        ("2026-01-06T02:00:00Z", "night.ended", json!({"day":1})),
    ] {
        let r = rec(at, ty, None, d);
        let c = cpu();
        let mut n = 0;
        let peak = crate::allocator::peak_of(|| {
            let o = s.services_mut().decide_all(&r).unwrap();
            n = o.iter().map(Vec::len).sum::<usize>();
        });
        println!("TIMING {ty} {}ms peak {peak} events {n}", cpu() - c);
    }
    for p in 50_000..200_000 {
        s.services_mut()
            .economy
            .take(
                &rec(
                    t0,
                    "coins.granted",
                    Some(p),
                    json!({"amount":p%1000+10,"reason":"x"}),
                ),
                &[],
            )
            .unwrap();
    }
    let q = Query {
        world: "w".parse().unwrap(),
        topic: tollgate_payout::view::Topic::Leaderboard(
            tollgate_payout::view::Board::Wealth(None),
            BoardPage {
                size: 10,
                page: 15000,
                after: None,
                player: "p77".parse().ok(),
                with_sims: false,
            },
        ),
    };
    let c = cpu();
    let peak = crate::allocator::peak_of(|| s.services().economy.answer(&q).unwrap());
    println!("TIMING first read {}ms peak {peak}", cpu() - c);
    let c = cpu();
    for p in 0..1000 {
        s.services_mut()
            .economy
            .take(
                &rec(
                    t0,
                    "coins.granted",
                    Some(p * 199),
                    json!({"amount":5,"reason":"x"}),
                ),
                &[],
            )
            .unwrap();
        s.services().economy.answer(&q).unwrap();
    }
    println!("TIMING 1000 grant+read {}ms", cpu() - c);
}
#[test]
fn timing_stamps() {
    for n in [2000, 8000] {
        let mut s = Scenario::new();
        s.send(0, "profession.selected", json!({"profession":"miner"}));
        let c = cpu();
        for x in 0..n {
            s.services_mut()
                .decide_all(&rec(
                    if x % 2 == 0 {
                        "2026-01-05T10:00:00Z"
                    } else {
                        "2026-01-05T11:00:00Z"
                    },
                    "action.performed",
                    Some(0),
                    json!({"action":"mine.stone","pos":{"x":x,"z":0}}),
                ))
                .unwrap();
        }
        println!("TIMING stamps {n} {}ms", cpu() - c);
    }
}
