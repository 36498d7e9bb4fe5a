//! Brings the forms that items come in to one: counts by item in `items`, and `instances` by id.

use serde_json::{Map as Object, Value, json};
use tollgate_engine::import::Vocabulary;
use tollgate_events::{
    Count, Id, Map,
    diagnose::{self, Checked, Fault, quote},
    input::{Import, ImportedInstance, Meta},
    limits::{INSTANCES, MAGNITUDE, PROPERTIES_BYTES},
};
use tollgate_files::{check_not_float, check_not_rounded};

use crate::ignored::Ignored;

/// The fields of a **holding**: one stack or one instance, as a row or as an element of a list.
pub(crate) const HOLDING_FIELDS: [&str; 4] = ["item", "count", "instance", "properties"];

pub(crate) fn is_holding(object: &Object<String, Value>, ignored: &Ignored) -> bool {
    let is_given = |field: &&str| object.contains_key(*field) && !ignored.contains(field, None);
    HOLDING_FIELDS.iter().any(is_given)
}

/// Takes the goods out of a row, and checks each. It respells the items, and drops those that are ignored.
pub(crate) fn take<'a>(
    object: &mut Object<String, Value>,
    vocabulary: &'a Vocabulary,
    ignored: &'a Ignored,
) -> Result<Goods<'a>, Fault> {
    let mut goods = Goods {
        vocabulary,
        ignored,
        items: Map::default(),
        instances: Map::default(),
    };
    for field in ["items", "instances"] {
        match object.shift_remove(field) {
            Some(listed) if !ignored.contains(field, None) => {
                goods
                    .add_all(field, listed)
                    .map_err(|fault| fault.under(field))?;
            }
            _ => {}
        }
    }
    if is_holding(object, ignored) {
        let taken = HOLDING_FIELDS
            .into_iter()
            .filter_map(|field| object.shift_remove_entry(field));
        goods.add(
            taken
                .filter(|(field, _)| !ignored.contains(field, None))
                .collect(),
        )?;
    }
    goods.check()?;
    Ok(goods)
}

/// A count is one part, so no event can bring the rest of it.
pub(crate) fn check_unique_counts(import: &Import, vocabulary: &Vocabulary) -> Checked {
    let is_too_many =
        |(item, count): &(&Id, &Count)| count.0 > INSTANCES && vocabulary.is_unique(item);
    import.items.iter().find(is_too_many).map_or(Ok(()), |(item, count)| {
        let why = format!("{count} is more than the {INSTANCES} of a unique item that a count can give; give each an `instance` id");
        Err(Fault::value(&["items", item], why))
    })
}

/// A player's state counts each instance in `items` too, and an event does not. Returns whether any count was dropped.
pub(crate) fn count_instances_once(import: &mut Import) -> Result<bool, Fault> {
    let mut listed = Map::<&Id, u32>::default();
    for instance in import.instances.values() {
        *listed.entry(&instance.item).or_default() += 1;
    }
    let mut dropped = false;
    for (item, listed) in listed {
        match import.items.shift_remove(item) {
            Some(count) if count.0 != listed => {
                let why = format!(
                    "{count} is not the {listed} that the player has as instances; give them all as instances, or all as a count"
                );
                return Err(Fault::value(&["items", item], why));
            }
            count => dropped |= count.is_some(),
        }
    }
    Ok(dropped)
}

/// Another stack of an item, as a game keeps one for each slot.
pub(crate) fn add_stack(items: &mut Map<Id, Count>, item: Id, count: Count) -> Result<(), String> {
    let sum = items.entry(item).or_default();
    if i64::from(*sum) + i64::from(count) > MAGNITUDE {
        return Err(format!("the stacks add up to more than {MAGNITUDE}"));
    }
    sum.0 += count.0;
    Ok(())
}

pub(crate) struct Goods<'a> {
    vocabulary: &'a Vocabulary,
    ignored: &'a Ignored,
    items: Map<Id, Count>,
    instances: Map<Id, ImportedInstance>,
}

impl Goods<'_> {
    pub(crate) fn added_to(self, import: Import) -> Import {
        Import {
            items: self.items,
            instances: self.instances,
            ..import
        }
    }

    /// One by one, since together they may be too many for an event.
    fn check(&self) -> Checked {
        let stacks = self.items.keys().map(|item| Import {
            items: Map::from_iter([(item.clone(), Count(1))]),
            ..Import::default()
        });
        let instances = self.instances.iter().map(|(id, instance)| Import {
            instances: Map::from_iter([(id.clone(), instance.clone())]),
            ..Import::default()
        });
        stacks
            .chain(instances)
            .try_for_each(|one| self.vocabulary.check(&one))
    }

    /// `listed` is the value of `items` or `instances`.
    fn add_all(&mut self, field: &str, listed: Value) -> Checked {
        match listed {
            Value::Null => Ok(()),
            Value::Array(holdings) => {
                holdings
                    .into_iter()
                    .zip(0..)
                    .try_for_each(|(holding, place)| {
                        let added = as_object(holding).and_then(|holding| self.add(holding));
                        added.map_err(|fault| fault.under(&u64::to_string(&place)))
                    })
            }
            Value::Object(entries) => {
                for (id, value) in entries.into_iter().filter(|(_, value)| !value.is_null()) {
                    let added = match field {
                        "items" => self.add_count(&id, &value),
                        _ => as_object(value).and_then(|mut holding| {
                            holding.insert("instance".into(), id.as_str().into());
                            self.add(holding)
                        }),
                    };
                    added.map_err(|fault| fault.under(&id))?;
                }
                Ok(())
            }
            _ => Err(Fault::value(&[], "must be an object or a list")),
        }
    }

    fn add(&mut self, mut holding: Object<String, Value>) -> Checked {
        let has_count = holding.contains_key("count");
        let [item, count, instance, properties] = HOLDING_FIELDS
            .map(|field| holding.shift_remove(field).filter(|value| !value.is_null()));
        if let Some(key) = holding.keys().next() {
            let why = "is not one of `item`, `count`, `instance` and `properties`";
            return Err(Fault::value(&[key], why));
        }
        let properties = properties.filter(|properties| *properties != json!({}));
        let Some(item) = item else {
            // A join gives such a row for a player who has nothing.
            let is_empty = count.is_none() && instance.is_none() && properties.is_none();
            return diagnose::require(is_empty, &["item"], "is empty");
        };
        let item = id_in(&item).map_err(|fault| fault.under("item"))?;
        let item = spelling_of(self.vocabulary, &item);
        if self.ignored.drops_item(item) {
            return Ok(());
        }
        let Some(instance) = instance else {
            let why = "only an instance has them, and this has no `instance`";
            diagnose::require(properties.is_none(), &["properties"], why)?;
            diagnose::require(count.is_some() || !has_count, &["count"], "is empty")?;
            let added = self.add_count(item, &count.unwrap_or(1.into()));
            return added.map_err(|fault| fault.under("count"));
        };
        if self.ignored.contains("instances", None) {
            return Ok(());
        }
        let count = count.map_or(Ok(Count(1)), |count| {
            count_in(&count).map_err(|fault| fault.under("count"))
        })?;
        diagnose::require(count.0 == 1, &["count"], "must be 1 for an instance")?;
        let id = id_in(&instance).map_err(|fault| fault.under("instance"))?;
        let instance = ImportedInstance {
            item: id_in(&item.into())?,
            properties: properties
                .as_ref()
                .map(properties_in)
                .transpose()
                .map_err(|fault| fault.under("properties"))?,
        };
        match self.instances.insert(id.clone(), instance) {
            Some(_) => Err(Fault::value(
                &["instance"],
                format!("{} is there twice", quote(&id)),
            )),
            None => Ok(()),
        }
    }

    fn add_count(&mut self, item: &str, count: &Value) -> Checked {
        let item = spelling_of(self.vocabulary, item);
        if self.ignored.drops_item(item) {
            return Ok(());
        }
        match count_in(count)? {
            Count(0) => Ok(()),
            count => add_stack(&mut self.items, id_in(&item.into())?, count)
                .map_err(|why| Fault::value(&[], why)),
        }
    }
}

/// Most rows have the book's own spelling, and a large book is slow to search for another.
fn spelling_of<'a>(vocabulary: &'a Vocabulary, item: &'a str) -> &'a str {
    match vocabulary.has_item(item) {
        true => item,
        false => vocabulary.spelling_of(item),
    }
}

fn as_object(value: Value) -> Result<Object<String, Value>, Fault> {
    match value {
        Value::Object(object) => Ok(object),
        _ => Err(Fault::value(&[], "must be an object with an `item`")),
    }
}

fn id_in(value: &Value) -> Result<Id, Fault> {
    if let Some(text) = value.as_str() {
        let checked = check_not_rounded(text).and_then(check_not_float);
        checked.map_err(|why| Fault::value(&[], why))?;
    }
    diagnose::parse(&value.to_string())
}

fn properties_in(value: &Value) -> Result<Meta, Fault> {
    let properties: Meta = diagnose::parse(&value.to_string())?;
    let bytes = properties.as_json().len();
    let why = format!("they take {bytes} bytes as JSON, and the limit is {PROPERTIES_BYTES}");
    diagnose::require(bytes <= PROPERTIES_BYTES, &[], why)?;
    Ok(properties)
}

fn count_in(value: &Value) -> Result<Count, Fault> {
    diagnose::parse(&value.to_string())
}
