//! The views in `views/`, which each build applies anew.

use crate::sentences;

/// A file comes after those whose views or functions it uses, and `grants.sql` comes last.
const FILES: &[&str] = &[
    include_str!("../views/messages.sql"),
    include_str!("../views/metas.sql"),
    include_str!("../views/zones.sql"),
    include_str!("../views/worlds.sql"),
    include_str!("../views/money.sql"),
    include_str!("../views/wallets.sql"),
    include_str!("../views/flows.sql"),
    include_str!("../views/items.sql"),
    include_str!("../views/market.sql"),
    include_str!("../views/groups.sql"),
    include_str!("../views/staff.sql"),
    include_str!("../views/leaderboards.sql"),
    include_str!("../views/bonuses.sql"),
    include_str!("../views/menus.sql"),
    include_str!("../views/progression.sql"),
    include_str!("../views/gauges.sql"),
    include_str!("../views/effects.sql"),
    include_str!("../views/goals.sql"),
    include_str!("../views/actions.sql"),
    include_str!("../views/links.sql"),
    include_str!("../views/sims.sql"),
    include_str!("../views/towns.sql"),
    include_str!("../views/reports.sql"),
    include_str!("../views/history.sql"),
    include_str!("../views/trace.sql"),
    include_str!("../views/suspects.sql"),
    include_str!("../views/alerts.sql"),
    include_str!("../views/grants.sql"),
];

/// The statements that make every view as this build has it.
pub(crate) fn sql() -> String {
    sentences::function() + &FILES.join("\n").replace("\r\n", "\n")
}

#[cfg(test)]
mod tests {
    use std::{fs, path::Path};

    use super::*;

    #[test]
    fn every_file_is_applied() {
        for entry in Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("views")
            .read_dir()
            .unwrap()
        {
            let path = entry.unwrap().path();
            let text = fs::read_to_string(&path).unwrap();
            assert!(
                FILES.contains(&text.as_str()),
                "add {} to FILES",
                path.display()
            );
        }
    }

    /// A view that is dropped loses its grants, and one that runs with its owner's rights shows analysts every world.
    #[test]
    fn every_view_is_replaced_in_place_and_runs_with_its_readers_rights() {
        for line in sql()
            .lines()
            .filter(|line| line.contains(" VIEW ") && !line.starts_with("COMMENT"))
        {
            assert!(
                line.starts_with("CREATE OR REPLACE VIEW tollgate.")
                    && line.ends_with(" WITH (security_invoker) AS"),
                "write `CREATE OR REPLACE VIEW tollgate.NAME WITH (security_invoker) AS`, and not `{line}`"
            );
        }
    }
}
