use super::{Quick, Reader, values::enclosed};
use crate::{
    Id, Measure, Timestamp,
    derived::{
        BonusFactors, Derived, DerivedBody, Earnings, Effort, Evidence, Gauges, Receipt, SkillXp,
        StoredDerived,
    },
    input::{Action, Event, Input, Meta, Position, Record},
    is_default,
};

/// Reads an object into variables named for its keys. They may come in any order, and are quickest in this one.
macro_rules! read_fields {
    ($text:ident: $($field:ident $(as $key:literal)?),+) => {
        $(let mut $field = None;)+
        $text.expect("{")?;
        if !$text.skip("}") {
            'object: loop {
                let left = $text.0.len();
                $(if $field.is_none() && $text.skip(key!($field $($key)?)) {
                    $text.skip(" ");
                    $field = Some(Quick::read($text)?);
                    if !$text.skip(",") {
                        break 'object;
                    }
                    $text.skip(" ");
                })+
                if $text.0.len() == left {
                    return None;
                }
            }
            $text.expect("}")?;
        }
    };
}

macro_rules! key {
    ($field:ident) => {
        concat!("\"", stringify!($field), "\":")
    };
    ($field:ident $key:literal) => {
        concat!("\"", $key, "\":")
    };
}

/// One that is `optional` is left out where it has its default.
macro_rules! write_field {
    ($out:ident, $field:ident) => {
        $out.extend_from_slice(concat!(",", key!($field)).as_bytes());
        $field.write($out);
    };
    ($out:ident, $field:ident optional) => {
        if !is_default($field) {
            write_field!($out, $field);
        }
    };
}

macro_rules! value_of {
    ($field:ident) => {
        $field?
    };
    ($field:ident optional) => {
        $field.unwrap_or_default()
    };
}

/// Structs, each with all its fields in order, and any limits that serde holds them to.
macro_rules! objects {
    ($($name:ident { $($field:ident $($optional:ident)?),+ $(,)? } $(if $is_sound:expr)?;)+) => {$(
        impl Quick for $name {
            fn write(&self, out: &mut Vec<u8>) {
                let Self { $($field),+ } = self;
                enclosed(out, b"{}", |out| { $(write_field!(out, $field $($optional)?);)+ });
            }

            #[inline]
            fn read(text: &mut Reader) -> Option<Self> {
                read_fields!(text: $($field),+);
                Some(Self { $($field: value_of!($field $($optional)?)),+ })$(.filter($is_sound))?
            }
        }
    )+};
}

objects! {
    Position { x, y optional, z };
    Action {
        action, pos, map optional, dimension optional, biome optional, zone optional, night optional,
        health optional, armoured optional, idle_s optional, placed optional, failed optional, wave optional,
        first_break optional, region optional, tool optional, charge optional, damage optional, count optional,
        facts optional, party optional,
    } if is_within_limits;
    Effort { xp optional, gauges optional, energy_cost optional, bonuses optional };
    SkillXp { skill, amount };
    Gauges { energy optional, health optional, sleep_points optional, run_steps optional, worship_points optional };
    Receipt {
        action, profession, base, count optional, factors, bonuses optional, clamped, multiplier, gross, tax, net, xp,
        company, currency, rules_version, cut optional, trait_gain, trait_boost optional, evidence,
    };
    Evidence {
        idle_s optional, block_paid_s optional, repeats optional, zone optional, in_chunk optional, night optional,
        health optional, dimension optional, unarmoured optional, trait_points optional, rush optional,
        variety optional, clamped_to optional, rank optional, mastery optional, booster_level optional,
        bonuses optional, without_bonuses optional, wallet optional, sim optional,
    };
    BonusFactors { coins, xp };
    Earnings { coins, xp };
}

fn is_within_limits(
    Action {
        health,
        idle_s,
        damage,
        ..
    }: &Action,
) -> bool {
    *health <= Some(Measure::whole(1))
        && [health, idle_s, damage]
            .into_iter()
            .flatten()
            .all(|measure| *measure >= Measure::default())
}

/// The `type` of an action.
struct Performed;

impl Performed {
    const JSON: &str = r#""action.performed""#;
}

impl Quick for Performed {
    fn write(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(Self::JSON.as_bytes());
    }

    fn read(text: &mut Reader) -> Option<Self> {
        text.expect(Self::JSON).map(|()| Self)
    }
}

/// What the gateway adds to an action: the time of receipt, the key and the offset from UTC.
type Stamps = (Option<Timestamp>, Option<Id>, Option<i32>);

fn read_action(line: &str) -> Option<(Event, Stamps)> {
    let text = &mut Reader(line);
    read_fields!(text: id, world, kind as "type", at, player, server, data, meta, received_at, key, utc_offset_s);
    let Performed = kind?;
    let player = player.flatten();
    let server = server.flatten();
    let meta: Option<Meta> = meta.flatten();
    let body = Input::ActionPerformed(data?);
    let event = Event {
        id: id?,
        world: world?,
        at: at?,
        player,
        server,
        meta,
        cause: None,
        body,
    };
    text.0
        .is_empty()
        .then_some((event, (received_at, key, utc_offset_s)))
}

/// As a sender wrote it.
pub fn read_sent(line: &str) -> Option<Event> {
    let (event, (None, None, None)) = read_action(line)? else {
        return None;
    };
    Some(event)
}

pub(crate) fn read_record(line: &str) -> Option<Record> {
    let (event, (received_at, key, utc_offset_s)) = read_action(line)?;
    Some(Record {
        event,
        received_at: received_at?,
        first_received_at: None,
        key,
        book: None,
        undoes: None,
        staff: None,
        utc_offset_s: utc_offset_s.unwrap_or_default(),
    })
}

/// False if it has no short cut, and nothing was written.
pub(crate) fn write_record(
    out: &mut Vec<u8>,
    Record {
        event,
        received_at,
        key,
        book,
        utc_offset_s,
        ..
    }: &Record,
) -> bool {
    let (
        Event {
            id,
            world,
            at,
            player,
            server,
            meta,
            cause: None,
            body: Input::ActionPerformed(data),
        },
        None,
    ) = (event, book)
    else {
        return false;
    };
    enclosed(out, b"{}", |out| {
        write_field!(out, id);
        write_field!(out, world);
        out.extend_from_slice(br#","type":"#);
        Performed.write(out);
        write_field!(out, at);
        write_field!(out, player optional);
        write_field!(out, server optional);
        write_field!(out, data);
        write_field!(out, meta optional);
        write_field!(out, received_at);
        write_field!(out, key optional);
        write_field!(out, utc_offset_s optional);
    });
    true
}

/// False if it has no short cut, and nothing was written.
pub(crate) fn write_derived(
    out: &mut Vec<u8>,
    Derived {
        id,
        world,
        at,
        player,
        cause,
        body,
    }: &Derived,
) -> bool {
    let data: &dyn Fn(&mut Vec<u8>) = match body {
        DerivedBody::PayoutIssued(data) => &|out| data.write(out),
        DerivedBody::EffortSpent(data) => &|out| data.write(out),
        _ => return false,
    };
    let id = &Id::from(*id);
    let type_name = &Id::literal(body.type_name());
    enclosed(out, b"{}", |out| {
        write_field!(out, id);
        write_field!(out, world);
        out.extend_from_slice(br#","type":"#);
        type_name.write(out);
        write_field!(out, at);
        write_field!(out, player optional);
        write_field!(out, cause);
        out.extend_from_slice(br#","data":"#);
        data(out);
    });
    true
}

const INPUT: &str = r#"{"input":"#;
const RECEIPT: &str = r#","type":"payout.issued","data":"#;
const EFFORT: &str = r#","type":"effort.spent","data":"#;

/// An input's first event, where it has the input's own time and player.
pub(crate) fn read_stored(line: &str) -> Option<StoredDerived> {
    let text = &mut Reader(line.strip_suffix('}')?.strip_prefix(INPUT)?);
    let input = u64::read(text)?;
    let body = if text.skip(RECEIPT) {
        DerivedBody::PayoutIssued(Reader::whole(text.0)?)
    } else {
        DerivedBody::EffortSpent(Reader::whole(text.0.strip_prefix(EFFORT)?)?)
    };
    Some(StoredDerived::first(input, body))
}

/// For such an event as [`read_stored`] reads. False if it has no short cut, and nothing was written.
pub(crate) fn write_stored(out: &mut Vec<u8>, input: u64, body: &DerivedBody) -> bool {
    fn write(out: &mut Vec<u8>, input: u64, keys: &str, data: &impl Quick) -> bool {
        out.extend_from_slice(INPUT.as_bytes());
        input.write(out);
        out.extend_from_slice(keys.as_bytes());
        data.write(out);
        out.push(b'}');
        true
    }
    match body {
        DerivedBody::PayoutIssued(receipt) => write(out, input, RECEIPT, receipt),
        DerivedBody::EffortSpent(effort) => write(out, input, EFFORT, effort),
        _ => false,
    }
}
