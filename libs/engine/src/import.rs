//! Checks a `player.imported` against a whole book, so that no service takes a part of it that another could not.

use tollgate_decider::check::known;
use tollgate_events::{
    Amount, Id,
    derived::Effect,
    diagnose::{Checked, Fault, quote, require},
    input::Import,
    limits,
};
use tollgate_payout::rules as payout;
use tollgate_progression::rules as progression;

use crate::book::Book;

/// The message of an `already_imported` that loses nothing, since the player has had each part with the same value.
pub const NOTHING_NEW: &str = "this player has been imported already";

pub struct Vocabulary {
    payout: payout::Rules,
    progression: progression::Rules,
}

impl Vocabulary {
    pub fn of(book: &Book) -> Result<Self, Fault> {
        Ok(Self {
            payout: book.payout_rules()?,
            progression: book.progression_rules()?,
        })
    }

    pub fn currency(&self) -> &Id {
        &self.payout.payout.currency
    }

    /// Of its professions, currencies, skills and items.
    pub fn ids(&self) -> impl Iterator<Item = &Id> {
        let rules = &self.payout;
        let skills = &self.progression.preset.skills;
        rules
            .professions
            .keys()
            .chain(rules.currencies.keys())
            .chain(skills.keys())
            .chain(rules.items.keys())
    }

    /// The book's own spelling of an id, where another system or a spreadsheet has changed its case.
    pub fn spelling_of<'a>(&'a self, text: &'a str) -> &'a str {
        let found = self
            .ids()
            .find(|id| id.as_str() == text)
            .or_else(|| self.ids().find(|id| is_spelling_of(id, text)));
        found.map_or(text, Id::as_str)
    }

    pub fn has_profession(&self, id: &str) -> bool {
        self.payout.professions.contains_key(id)
    }

    pub fn has_item(&self, id: &str) -> bool {
        self.payout.items.contains_key(id)
    }

    pub fn is_unique(&self, item: &str) -> bool {
        self.payout
            .items
            .get(item)
            .is_some_and(|goods| goods.unique)
    }

    pub fn has_skill(&self, id: &str) -> bool {
        self.progression.preset.skills.contains_key(id)
    }

    /// The job XP that reaches each rank, lowest first.
    pub fn ranks(&self) -> impl ExactSizeIterator<Item = (&Id, Amount)> {
        let ranks = self.payout.ranks.iter();
        ranks.map(|(name, rank)| (name, rank.xp.amount()))
    }

    pub fn skill_levels(&self) -> &progression::Levels {
        &self.progression.preset.levels
    }

    /// How many professions a player can have who has bought so many slots.
    pub fn slots(&self, bought: u32) -> usize {
        (self.payout.payout.slots.free.0 + bought) as usize
    }

    /// Whether so many professions fit. Both counts are over all of a player's imports.
    pub fn check_slots(&self, bought: u32, professions: usize) -> Checked {
        let slots = self.slots(bought);
        if professions > slots {
            let message = format!("{professions} do not fit in {slots} slots");
            return Err(Fault::value(&["professions"], message));
        }
        Ok(())
    }

    /// All but [`Self::check_slots`], which depends on the player's earlier imports.
    pub fn check(&self, import: &Import) -> Checked {
        let Self {
            payout: rules,
            progression,
        } = self;
        for currency in import.balances.keys() {
            known(&rules.currencies, currency, "currency", &["balances"])?;
            require(
                currency != self.currency(),
                &["balances", currency],
                "the book's own currency goes in `balance`",
            )?;
        }
        let for_sale = rules
            .shop
            .values()
            .filter(|item| item.effect == Effect::Slot)
            .count();
        if import.slots_bought.0 as usize > for_sale {
            let message = format!(
                "{} is more than the {for_sale} that the shop sells",
                import.slots_bought
            );
            return Err(Fault::value(&["slots_bought"], message));
        }
        for (index, profession) in import.professions.iter().enumerate() {
            known(
                &rules.professions,
                profession,
                "profession",
                &["professions"],
            )?;
            if import.professions[..index].contains(profession) {
                return Err(Fault::value(
                    &["professions"],
                    format!("{} is there twice", quote(profession)),
                ));
            }
        }
        import.xp.keys().try_for_each(|profession| {
            known(&rules.professions, profession, "profession", &["xp"])
        })?;
        for (profession, mastery) in &import.masteries {
            known(&rules.professions, profession, "profession", &["masteries"])?;
            known(
                &rules.professions[profession].masteries,
                mastery,
                "mastery",
                &["masteries", profession],
            )?;
        }
        self.check_inventory(import)?;
        import
            .skills
            .keys()
            .try_for_each(|skill| known(&progression.preset.skills, skill, "skill", &["skills"]))
    }

    fn check_inventory(&self, import: &Import) -> Checked {
        let items = &self.payout.items;
        let mut instances = import.instances.len() as u64;
        for (item, count) in &import.items {
            known(items, item, "item", &["items"])?;
            require(
                items[item].held_by.is_none(),
                &["items", item],
                "the game keeps this item, so Tollgate has no inventory of it",
            )?;
            instances += if items[item].unique {
                count.0.into()
            } else {
                0
            };
        }
        for item in import.item_debts.keys() {
            known(items, item, "item", &["item_debts"])?;
            let message = "it is unique, and no instance can repay a debt";
            require(!items[item].unique, &["item_debts", item], message)?;
        }
        for (id, instance) in &import.instances {
            let path = ["instances", id, "item"];
            known(items, &instance.item, "item", &path)?;
            require(
                items[&instance.item].unique,
                &path,
                format!("{} is not unique", quote(&instance.item)),
            )?;
        }
        let message = format!(
            "one event can make {} instances at most, and this makes {instances}",
            limits::INSTANCES
        );
        require(
            instances <= limits::INSTANCES.into(),
            &["instances"],
            message,
        )
    }
}

/// `Rift Hunter` is a spelling of `rift_hunter`.
pub fn is_spelling_of(id: &str, text: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = char> {
        let letters = text.chars().flat_map(char::to_lowercase);
        letters.map(|letter| if letter == ' ' { '_' } else { letter })
    }
    letters(id).eq(letters(text))
}
