//! Each way that an action goes unpaid. A sentence may be reworded at any time. Argument names are stored for good.

use super::{SkipReason, Unpaid};

sentences! {
    for ["payout.skipped", "effort.refused"], SkipReason => Unpaid, by Unpaid::new;

    unknown_action(action): UnknownAction = "`{action}` is not in the catalogue";
    no_energy(needed, held): NoEnergy = "this takes {needed} energy, and the player has {held}";
    no_sleep_points(): NoSleepPoints = "production takes a sleep point, and the player has none";
    resident_dead(): ResidentDead = "the player has died, and is not paid until they join another town";
    failed(): Failed = "the swing failed";
    no_pay(action): NoPay = "`{action}` is no profession's work";
    no_profession(profession): NoProfession = "`{profession}` is in no slot";
    rank_too_low(profession, rank): RankTooLow = "this takes the {profession} rank `{rank}`";
    afk(idle_s, after_s): Afk = "idle for {idle_s} s, and the gate closes at {after_s} s";
    placed_block(): PlacedBlock = "a player placed this block";
    reused_block(): ReusedBlock = "the player took this block back from where it had been placed";
    already_explored(x, z): AlreadyExplored = "chunk {x}, {z} has paid already";
    block_cooldown(ready_at): BlockCooldown = "this block has paid, and pays again from {ready_at}";
    banned(): Banned = "the player is banned";
    over_limit(count): OverLimit = "{count} of these would earn over 10^20, the limit for one action";
}
