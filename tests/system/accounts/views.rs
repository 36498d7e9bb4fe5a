//! Each view beside the same figure worked out from `ledger` alone.

use crate::harness::Session;

/// The ledger, with each row's local date, whose money it is, and what it counts as.
pub(super) const ENTRIES: &str = "
    CREATE TABLE public.entries AS
    SELECT ledger.*, (ledger.at AT TIME ZONE zone)::date AS day, holder, players.sim IS TRUE AS sim_now, is_flow,
           CASE WHEN is_flow AND (amount < 0) <> (reason = 'reversal') THEN -amount ELSE 0 END AS faucet,
           CASE WHEN is_flow AND (amount > 0) <> (reason = 'reversal') THEN amount ELSE 0 END AS sink,
           CASE WHEN kind <> 'system' THEN amount ELSE 0 END AS held,
           CASE WHEN kind = 'system' AND owner LIKE 'debt:%' THEN -amount ELSE 0 END AS debt
    FROM ledger
    JOIN (SELECT world, zone FROM worlds) AS worlds USING (world)
    LEFT JOIN events USING (world, position)
    CROSS JOIN LATERAL (SELECT kind = 'system' AND owner !~ '^(debt:|opening$)' AS is_flow,
                               CASE kind WHEN 'player' THEN owner WHEN 'escrow' THEN owner WHEN 'company' THEN events.player
                                         ELSE substring(owner FROM '^debt:(.*)') END AS holder) AS own
    LEFT JOIN players ON (players.world, players.player) = (ledger.world, holder);

    CREATE TABLE public.purses AS
    SELECT world, holder AS player, sim_now AS sim, currency,
           trim_scale(coalesce(sum(amount) FILTER (WHERE kind = 'player'), 0)) AS balance,
           trim_scale(coalesce(sum(amount) FILTER (WHERE kind = 'company'), 0)) AS owed, trim_scale(sum(debt)) AS debt,
           trim_scale(coalesce(sum(amount) FILTER (WHERE kind = 'escrow'), 0)) AS escrow
    FROM public.entries WHERE holder IS NOT NULL GROUP BY 1, 2, 3, 4";

/// A report, and what it must equal.
const PAIRS: [(&str, &str); 14] = [
    (
        "SELECT world, day, account, currency, sum(faucet), sum(sink), sum(clawed_back), sum(refunded)
         FROM daily_flows GROUP BY 1, 2, 3, 4",
        "SELECT world, day, owner, currency, sum(faucet), sum(sink), sum(greatest(-faucet, 0)), sum(greatest(-sink, 0))
         FROM public.entries WHERE is_flow AND amount <> 0 GROUP BY 1, 2, 3, 4",
    ),
    (
        "SELECT world, day, currency, sum(faucets), sum(sinks), sum(opening), sum(transfers) FROM money_supply GROUP BY 1, 2, 3
         HAVING (sum(faucets), sum(sinks), sum(opening), sum(transfers)) <> (0, 0, 0, 0)",
        "SELECT world, day, currency, sum(faucet), sum(sink), sum(opening), 0
         FROM public.entries, LATERAL (SELECT CASE WHEN (kind, owner) = ('system', 'opening') THEN -amount ELSE 0 END AS opening) AS own
         GROUP BY 1, 2, 3 HAVING (sum(faucet), sum(sink), sum(opening)) <> (0, 0, 0)",
    ),
    // Sims and people together, at the end of each day.
    (
        "SELECT world, currency, day, coalesce(sum(supply), 0), coalesce(sum(debt), 0)
         FROM (SELECT DISTINCT world, currency, day FROM public.entries) AS days
         LEFT JOIN LATERAL (SELECT DISTINCT ON (sim) supply, debt FROM money_supply
                            WHERE (world, currency) = (days.world, days.currency) AND day <= days.day
                            ORDER BY sim, day DESC) AS last ON true
         GROUP BY 1, 2, 3",
        "SELECT world, currency, day, sum(sum(held)) OVER so_far, sum(sum(debt)) OVER so_far FROM public.entries
         GROUP BY 1, 2, 3 WINDOW so_far AS (PARTITION BY world, currency ORDER BY day)",
    ),
    // Each apart, now.
    (
        "SELECT * FROM (SELECT DISTINCT ON (1, 2, 3) world, currency, sim, supply, debt FROM money_supply
                        ORDER BY 1, 2, 3, day DESC) AS last WHERE supply <> 0 OR debt <> 0",
        "SELECT world, currency, sim_now, sum(held), sum(debt) FROM public.entries GROUP BY 1, 2, 3
         HAVING sum(held) <> 0 OR sum(debt) <> 0",
    ),
    (
        "SELECT world, player, sim, currency, balance, owed, debt, escrow FROM wallets WHERE balance + owed + debt + escrow <> 0",
        "SELECT * FROM public.purses WHERE balance + owed + debt + escrow <> 0",
    ),
    (
        "SELECT world, currency, sim, sum(total), max(most) FROM wealth_distribution GROUP BY 1, 2, 3",
        "SELECT world, currency, sim, sum(balance), max(balance) FROM public.purses GROUP BY 1, 2, 3",
    ),
    (
        "SELECT DISTINCT world, currency, gini FROM wealth_tenths WHERE among = 'all'",
        "SELECT world, currency, coalesce(round(sum(abs(one.balance - other.balance)) / nullif(2 * sum(one.balance), 0), 4), 0)
         FROM wallets AS one JOIN wallets AS other USING (world, currency) GROUP BY 1, 2",
    ),
    (
        "SELECT world, currency, rank, player, balance FROM wealth_leaderboard WHERE balance > 0",
        "SELECT world, currency, rank() OVER (PARTITION BY world, currency ORDER BY balance DESC, player), player, balance
         FROM public.purses WHERE balance > 0",
    ),
    (
        "SELECT world, player, currency, position, amount, balance FROM statements",
        "SELECT world, owner, currency, position, amount, sum(amount) OVER (PARTITION BY world, owner, currency ORDER BY position, leg)
         FROM public.entries WHERE kind = 'player'",
    ),
    (
        "SELECT world, at, sum(fine), count(*) FROM player_nights WHERE fine > 0 GROUP BY 1, 2",
        "SELECT world, at, sum(amount), count(*) FROM public.entries WHERE owner = 'fine:passed_out' AND amount > 0 GROUP BY 1, 2",
    ),
    (
        "SELECT world, local_hour::date, sum(gross), sum(tax) FROM income_by_hour GROUP BY 1, 2",
        "SELECT world, day, sum(-amount), sum(CASE reason WHEN 'tax' THEN -amount ELSE 0 END) FROM public.entries
         WHERE owner = 'labour' AND reason <> 'reversal' GROUP BY 1, 2",
    ),
    (
        "SELECT world, sum(net - reversed) FROM income_by_hour GROUP BY 1",
        "SELECT world, sum(-amount) FROM public.entries WHERE kind = 'system' AND owner IN ('labour', 'tax') GROUP BY 1",
    ),
    (
        "SELECT world, player, currency, sum(amount) FROM payslips GROUP BY 1, 2, 3",
        "SELECT world, owner, currency, sum(amount) FROM public.entries WHERE (kind, reason) = ('player', 'payslip') GROUP BY 1, 2, 3",
    ),
    (
        "SELECT world, player, last_seen FROM players",
        "SELECT world, player, max(at)
         FROM (SELECT world, player, at FROM inputs UNION ALL SELECT world, player, at FROM payouts
               UNION ALL SELECT world, player, at FROM skipped_actions) AS sent
         WHERE player IS NOT NULL GROUP BY 1, 2",
    ),
];

pub(super) fn assert_agree(stack: &Session) {
    for (report, ledger) in PAIRS {
        let differences = stack.sql(&format!(
            "WITH report AS ({report}), expected AS ({ledger})
             SELECT 'extra', * FROM (TABLE report EXCEPT ALL TABLE expected) AS extra
             UNION ALL SELECT 'missing', * FROM (TABLE expected EXCEPT ALL TABLE report) AS missing"
        ));
        assert_eq!(differences, [] as [&str; 0], "{report}");
    }
}

/// Agreement proves little unless the histories had each of these.
pub(super) fn assert_everything_happened(stack: &Session) {
    for rows in [
        "public.entries WHERE faucet < 0 AND owner = 'labour'",
        "public.entries WHERE sink < 0 AND owner LIKE 'shop:%'",
        "public.entries WHERE debt > 0 AND reason = 'reversal'",
        "public.entries WHERE debt > 0 AND reason <> 'reversal' AND currency = 'relic_coin'",
        "public.entries WHERE reason = 'repayment'",
        "public.entries WHERE kind = 'company' AND reason = 'payslip'",
        "public.entries WHERE owner = 'farm' AND reason = 'passed_out'",
        "public.purses WHERE owed > 0",
        "public.purses WHERE debt > 0",
        "public.purses WHERE escrow > 0 AND sim",
        "public.entries WHERE kind = 'group' AND reason = 'bounty'",
        "public.entries WHERE kind = 'group' AND amount < 0",
        "public.entries WHERE owner = 'fee:market' AND sink > 0",
        "public.entries WHERE owner = 'fee:market' AND sink < 0",
        "money_supply WHERE transfers <> 0",
        "statements WHERE at < posted_at",
    ] {
        assert_eq!(
            stack.sql(&format!("SELECT EXISTS (SELECT FROM {rows})")),
            ["t"],
            "{rows}"
        );
    }
}
