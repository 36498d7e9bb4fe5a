//! Turns what a request names into exact lots: each with its currency, or with the very instance that it means.

use tollgate_collections::stable_hash;
use tollgate_events::{
    Amount, Id,
    derived::{DerivedBody, InstanceDescribed, Refusal, refuse},
    input::{Lot, Meta, NewProperties},
    ledger::{Account, AccountKind, Asset, Postings},
    limits,
};

use super::{coins, deal::Deal, look_up};
use crate::{rules::Rules, state::World};

/// With a dot and a number, an id that starts so still fits.
const MAX_STEM_BYTES: usize = 100;

/// The `number`th id for something that `cause` makes. It is the same in a fork and in a what-if.
pub(super) fn made_id(cause: &Id, number: u64) -> Id {
    let id = match cause.len() <= MAX_STEM_BYTES {
        true => format!("{cause}.{number}"),
        false => format!("{:016x}.{number}", stable_hash(&[cause.as_bytes()])),
    };
    id.parse().expect("it is short, and starts as an id does")
}

/// Whether it may pass between players and groups.
pub(super) fn check_tradable(rules: &Rules, asset: &Asset) -> Result<(), Refusal> {
    let is_tradable = match asset {
        Asset::Currency(currency) => rules.is_tradable_currency(currency),
        Asset::Item(item) => look_up(&rules.items, item, refuse::unknown_item)?.tradable,
    };
    is_tradable
        .then_some(())
        .ok_or_else(|| refuse::not_tradable(asset.id()))
}

/// `lot` with its currency named, or with an item that the book has or that somebody still holds.
pub(super) fn named(world: &World, lot: &Lot) -> Result<Lot, Refusal> {
    let Some(item) = &lot.item else {
        return Ok(Lot::coins(
            coins::spendable(world, lot.currency.as_ref())?,
            lot.amount,
        ));
    };
    if world.ledger.balances(&Asset::Item(item.clone())).is_none() {
        look_up(&world.rules.items, item, refuse::unknown_item)?;
    }
    Ok(lot.clone())
}

impl Deal<'_> {
    /// The lots that `from` would give to `to`. It checks instances, and leaves amounts to [`Deal::cover`].
    pub(super) fn pick(
        &mut self,
        from: &Account,
        to: &Account,
        lots: &[Lot],
    ) -> Result<Vec<Lot>, Refusal> {
        let mut picked = Vec::new();
        for lot in lots {
            let lot = named(self.world, lot)?;
            let instances = match &lot.item {
                Some(item) => self.instances_for(from, item, &lot)?,
                None => Vec::new(),
            };
            match lot.item.as_ref().filter(|_| !instances.is_empty()) {
                Some(item) => {
                    // A book that changed `unique` leaves stacks beside instances.
                    let loose = lot.amount.to_count().0 - instances.len() as u32;
                    picked.extend((loose > 0).then(|| Lot::goods(item, loose, None)));
                    picked.extend(self.assign(item, instances, to)?);
                }
                None => picked.push(lot),
            }
        }
        Ok(picked)
    }

    /// The lots that a faucet would give to `to`. The events that make any instances are `player`'s.
    pub(super) fn mint(
        &mut self,
        player: &Id,
        to: &Account,
        lot: &Lot,
        properties: Option<&Meta>,
    ) -> Result<Vec<Lot>, Refusal> {
        let rules = &self.world.rules;
        let Some(item) = &lot.item else {
            let currency = rules.currency_or_own(lot.currency.as_ref());
            look_up(&rules.currencies, currency, refuse::unknown_currency)?;
            return Ok(vec![Lot::coins(currency, lot.amount)]);
        };
        if !look_up(&rules.items, item, refuse::unknown_item)?.unique {
            let is_plain = lot.instance.is_none() && properties.is_none();
            return is_plain
                .then(|| vec![lot.clone()])
                .ok_or_else(|| refuse::not_unique(item));
        }
        let instances = match &lot.instance {
            Some(id) if self.has_been_made(id) => return Err(refuse::instance_exists(id)),
            Some(id) => vec![id.clone()],
            None => {
                // One night can reward every player, and each must not try all the others' ids.
                let first = if self.event.is_from_the_clock() {
                    self.instances.len() as u64
                } else {
                    0
                };
                let cause = self.event.lasting_id();
                let ids = (first + 1..).map(|number| made_id(&cause, number));
                let unused = ids.filter(|id| !self.has_been_made(id));
                unused
                    .take(lot.amount.to_count().0.min(limits::INSTANCES + 1) as usize)
                    .collect()
            }
        };
        let lots = self.assign(item, instances.clone(), to)?;
        for instance in instances {
            let made = InstanceDescribed {
                instance,
                item: item.clone(),
                properties: properties.cloned(),
            };
            self.push(player, DerivedBody::InstanceMade(made));
        }
        Ok(lots)
    }

    /// Puts new goods from `faucet` in the player's inventory.
    pub(super) fn give_goods(
        &mut self,
        faucet: &Account,
        player: &Id,
        (lot, properties): (&Lot, Option<&Meta>),
        reason: &Id,
    ) -> Result<(), Refusal> {
        let inventory = Account::player(player);
        let lots = self.mint(player, &inventory, lot, properties)?;
        for entry in Postings::of(faucet, &inventory, &lots, reason).goods {
            self.push(player, DerivedBody::GoodsMoved(entry));
        }
        Ok(())
    }

    /// Its item, and the account that has it now.
    pub(super) fn place_of(&self, instance: &Id) -> Option<(&Id, &Account)> {
        if let Some((item, holder)) = self.instances.get(instance) {
            return Some((item, holder));
        }
        let known = self.world.instances.get(instance)?;
        Some((&known.item, known.holder.as_ref()?))
    }

    fn has_been_made(&self, instance: &Id) -> bool {
        self.place_of(instance).is_some()
    }

    /// None, for a stack. Where `lot` names none, the choice must not matter.
    fn instances_for(&self, from: &Account, item: &Id, lot: &Lot) -> Result<Vec<Id>, Refusal> {
        if let Some(id) = &lot.instance {
            let is_held = self.place_of(id) == Some((item, from));
            return is_held
                .then(|| vec![id.clone()])
                .ok_or_else(|| refuse::instance_not_held(id, item, &from.owner));
        }
        let asset = Asset::Item(item.clone());
        let loose = self.held(from, &asset);
        if loose >= lot.amount {
            return Ok(Vec::new());
        }
        let kept = self.world.instances.of_item(from, item).map(|(id, _)| id);
        let kept = kept.filter(|id| !self.instances.contains_key(*id));
        let gained = self
            .instances
            .keys()
            .filter(|id| self.place_of(id) == Some((item, from)));
        let held = Vec::from_iter(kept.chain(gained));
        let count = (lot.amount - loose).to_count().0 as usize;
        if held.is_empty() {
            return Ok(Vec::new());
        }
        if held.len() < count {
            return Err(self.too_little(
                from,
                &asset,
                lot.amount,
                loose + Amount::whole(held.len() as i128),
            ));
        }
        let properties = |id| Some(&self.world.instances.get(id)?.properties);
        let first = properties(held[0]);
        let are_alike = || first.is_some() && held.iter().all(|id| properties(id) == first);
        if held.len() > count && !are_alike() {
            return Err(refuse::instance_needed(item));
        }
        Ok(held.into_iter().take(count).cloned().collect())
    }

    /// From here on they count as `to`'s, so that no later move of the request takes them again.
    fn assign(&mut self, item: &Id, instances: Vec<Id>, to: &Account) -> Result<Vec<Lot>, Refusal> {
        if self.instances_asked as usize + instances.len() > limits::INSTANCES as usize {
            return Err(refuse::too_many_instances(limits::INSTANCES));
        }
        self.instances_asked += instances.len() as u32;
        let lots = instances
            .iter()
            .map(|id| Lot::goods(item, 1, Some(id)))
            .collect();
        let places = instances
            .into_iter()
            .map(|id| (id, (item.clone(), to.clone())));
        self.instances.extend(places);
        Ok(lots)
    }
}

/// `properties.set`. What is in escrow stays as whoever wants it saw it.
pub(super) fn set_properties(
    deal: &mut Deal,
    NewProperties {
        instance,
        properties,
    }: &NewProperties,
) -> Result<(), Refusal> {
    let world = deal.world;
    let place = deal
        .place_of(instance)
        .filter(|(_, holder)| holder.kind != AccountKind::System);
    let (item, holder) = place.ok_or_else(|| refuse::unknown_instance(instance))?;
    let keeper = match (holder.as_player(), world.groups.get(holder.owner.as_str())) {
        (Some(player), _) => player,
        (None, Some(group)) if holder.kind == AccountKind::Group => group.first_owner().clone(),
        _ => return Err(refuse::instance_in_escrow(instance)),
    };
    if deal
        .event
        .player
        .as_ref()
        .is_some_and(|player| *player != keeper)
    {
        return Err(refuse::not_yours(instance));
    }
    let changed = InstanceDescribed {
        instance: instance.clone(),
        item: item.clone(),
        properties: Some(properties.clone()),
    };
    deal.push(&keeper, DerivedBody::InstanceChanged(changed));
    Ok(())
}

/// For staff, who may take what the book has since dropped or made untradable.
pub(super) fn check_takeable(world: &World, lot: &Lot) -> Result<(), Refusal> {
    let Some(item) = &lot.item else {
        return super::coins::spendable(world, lot.currency.as_ref()).map(drop);
    };
    let is_unique = world.rules.items.get(item).map(|entry| entry.unique);
    match (&lot.instance, is_unique) {
        (Some(id), _)
            if world
                .instances
                .get(id)
                .is_none_or(|held| held.item != *item) =>
        {
            Err(refuse::unknown_instance(id))
        }
        (None, Some(true)) => Err(refuse::instance_needed(item)),
        (None, None) if world.ledger.balances(&Asset::Item(item.clone())).is_none() => {
            Err(refuse::unknown_item(item))
        }
        _ => Ok(()),
    }
}
