//! A very large company, all of whose employees are owed wages.

use anyhow::Result;
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::{
    neighbours::{
        report::millis,
        scene::{NOISY, Scene},
        world::{World, mining},
    },
    rng::Rng,
};

const COMPANY: &str = "mine";
const EMPLOYEES: u32 = 30_000;
const META_BYTES: usize = 15_000;
/// A copy of the `meta` for each payslip would be several times this.
const PAYSLIP_AIM_BYTES: f64 = 3000.0;
/// For ten times the employees, linear work takes 10 times as long, and quadratic work 100.
const RATIO_AIM: f64 = 20.0;

pub(super) async fn payroll_with_meta(scene: &mut Scene<'_>) -> Result<()> {
    let employees = scene.size.of(EMPLOYEES);
    let mut world = company(scene, NOISY, json!({}), employees).await?;
    // Random, so that Postgres cannot compress it.
    let mut rng = Rng::new(1);
    let mut note = String::new();
    while note.len() < META_BYTES {
        note += &rng.uuid().simple().to_string();
    }
    let mut payroll = payroll();
    payroll["meta"] = json!({"note": note});
    world.add(payroll);

    let before = database_bytes(scene).await?;
    scene.beside(world.publish()).await?;
    let growth = (database_bytes(scene).await? - before) as f64;

    world.expect_rows("payslips", "true", employees).await?;
    let has_meta = format!("length(meta ->> 'note') = {}", note.len());
    world.expect_rows("inputs", &has_meta, 1).await?;
    scene.figure("payslips", employees);
    scene.figure("database_growth_mb", growth / 1e6);
    let per_payslip = (growth / f64::from(employees)).round();
    scene.figure_with_aim("bytes_per_payslip", per_payslip, PAYSLIP_AIM_BYTES);
    Ok(())
}

pub(super) async fn leave(scene: &mut Scene<'_>) -> Result<()> {
    let all_leave = |world: &mut World, employees| {
        for player in 0..employees {
            world.add_for(player, "company.left", json!({"company": COMPANY}));
        }
    };
    for (world, employees) in compare_sizes(scene, json!({}), all_leave).await? {
        world
            .expect_rows("events", "type = 'employment.ended'", employees)
            .await?;
    }
    Ok(())
}

pub(super) async fn pay_into_shared_wallet(scene: &mut Scene<'_>) -> Result<()> {
    let rules = json!({"payout": {"shared_wallet": "farm"}});
    for (world, _) in compare_sizes(scene, rules, |world, _| world.add(payroll())).await? {
        let holds_the_wages =
            "shared AND balance = (SELECT sum(amount) FROM tollgate.payslips WHERE world = $1)";
        world.expect_rows("wallets", holds_the_wages, 1).await?;
    }
    Ok(())
}

/// Times the rules on what `add_events` adds, in a company of a tenth of the size and then in a full
/// one. The events must pay every employee. Returns each world with its number of employees.
async fn compare_sizes<'a>(
    scene: &mut Scene<'a>,
    rules: Value,
    add_events: impl Fn(&mut World, u32),
) -> Result<Vec<(World<'a>, u32)>> {
    let full = scene.size.of(EMPLOYEES);
    let mut companies = Vec::new();
    for employees in [full / 10, full] {
        let id = format!("{NOISY}-{employees}");
        let mut world = company(scene, &id, rules.clone(), employees).await?;
        add_events(&mut world, employees);
        companies.push((world, employees));
    }

    let timing = async {
        let mut times = Vec::new();
        for (world, _) in &mut companies {
            let started = Instant::now();
            world.send_and_wait().await?;
            times.push(millis(started.elapsed()));
            world.wait_for_sql().await?;
        }
        Ok(times)
    };
    let times = scene.beside(timing).await?;

    for (world, employees) in &companies {
        world.expect_rows("payslips", "true", *employees).await?;
    }
    scene.figure("employees", full);
    scene.figure("ms_for_all", times[1]);
    scene.figure("ms_for_a_tenth", times[0]);
    scene.figure_with_aim("ratio", times[1] / times[0], RATIO_AIM);
    Ok(companies)
}

async fn company<'a>(
    scene: &Scene<'a>,
    id: &str,
    rules: Value,
    employees: u32,
) -> Result<World<'a>> {
    let mut world = scene.world(id, rules).await?;
    let founding_cost = json!({"amount": 5000, "reason": "capital"});
    world.add_for(0, "coins.granted", founding_cost);
    for player in 0..employees {
        world.add_miner(player);
        if player == 0 {
            let founding = json!({"company": COMPANY, "charter": "miner"});
            world.add_for(player, "company.founded", founding);
        } else {
            world.add_for(player, "company.joined", json!({"company": COMPANY}));
        }
        world.add_for(player, "shift.started", json!({}));
        world.add(mining(player, 0));
    }
    world.publish_as_admin().await?;
    Ok(world)
}

fn payroll() -> Value {
    json!({"type": "payroll.requested", "data": {"company": COMPANY}})
}

async fn database_bytes(scene: &Scene<'_>) -> Result<i64> {
    let size = "SELECT pg_database_size(current_database())";
    let row = scene.harness.database.client.query_one(size, &[]).await?;
    Ok(row.try_get(0)?)
}
