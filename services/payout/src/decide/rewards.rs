//! Giving a reward, and drawing one from a loot table.

use tollgate_events::{
    Amount, Id,
    derived::{DerivedBody, XpGained},
    input::{Lot, News},
    ledger::Account,
    limits,
};
use tollgate_links::Reward;

use super::{coins, deal::Deal, professions};

impl Deal<'_> {
    /// It comes out of the faucet `family:source`, and is given `times` over.
    pub(super) fn reward(
        &mut self,
        player: &Id,
        reward: &Reward,
        (family, source): (&'static str, &Id),
        times: u32,
    ) {
        let faucet = Account::system_for(family, source);
        let reason = Id::literal(family);
        let currency = self.world.rules.currency_or_own(reward.currency.as_ref());
        let amount = reward.coins.amount().times(times);
        if let Some(paid) = coins::moved(
            faucet.clone(),
            Account::player(player),
            currency,
            amount,
            &reason,
        ) {
            self.push(player, paid);
        }
        for (profession, xp) in &reward.xp {
            self.teach(player, profession, xp.amount().times(times));
        }
        for (item, count) in &reward.items {
            self.hand_out(
                &faucet,
                player,
                item,
                i128::from(count.0) * i128::from(times),
                &reason,
            );
        }
        let skills = reward.skill_xp.iter().map(|(skill, xp)| News::SkillXp {
            skill: skill.clone(),
            amount: xp
                .amount()
                .times(times)
                .min(Amount::whole(limits::AMOUNT_COINS.into())),
        });
        let segment = (reward.segment.iter()).map(|timed| News::Segment {
            segment: timed.name.clone(),
            duration_s: timed.duration_s,
        });
        let achievement = (reward.achievement.iter()).map(|id| News::Achievement {
            achievement: id.clone(),
        });
        for news in skills.chain(segment).chain(achievement) {
            self.push(player, DerivedBody::raising(news));
        }
        if let Some(table) = &reward.loot {
            self.draw(player, table, times);
        }
    }

    /// One input draws [`limits::DRAWS`] times at most.
    pub(super) fn draw(&mut self, player: &Id, id: &Id, times: u32) {
        let world = self.world;
        let table = &world.rules.loot[id];
        for _ in 0..times.min(limits::DRAWS) {
            let before = self
                .progress(player)
                .draws
                .get(id)
                .copied()
                .unwrap_or_default();
            let drawn = table.draw(id, &world.dice, player, before.count, before.misses);
            let reward = &table.entries[&drawn.entry].reward;
            self.push(player, DerivedBody::LootDrawn(drawn));
            self.reward(player, reward, ("loot", id), 1);
        }
    }

    /// For goods that nobody asked for, and that so cannot be refused. A count past the limits stops at them.
    pub(super) fn hand_out(
        &mut self,
        faucet: &Account,
        player: &Id,
        item: &Id,
        count: i128,
        reason: &Id,
    ) {
        let most = match self.world.rules.items[item].unique {
            true => limits::INSTANCES.into(),
            false => limits::MAGNITUDE.into(),
        };
        if count > 0 {
            self.instances_asked = 0;
            let lot = Lot::goods(item, count.min(most) as u32, None);
            self.give_goods(faucet, player, (&lot, None), reason)
                .expect("the book has the item, and the count is within the limits");
        }
    }

    fn teach(&mut self, player: &Id, profession: &Id, amount: Amount) {
        let gained = XpGained {
            profession: profession.clone(),
            amount,
        };
        self.push(player, DerivedBody::XpGained(gained));
        let (xp, rank) = self.job(player, profession);
        for promotion in professions::promotions(self.world.ladder(), profession, rank, xp) {
            self.push(player, promotion);
        }
    }
}
