//! Each test sets a scene by hand, plays a tick or a few, and looks at what the group did.

mod fighting;
mod roaming;
mod supporting;

use std::sync::LazyLock;

use tollgate_engine::book::Book;
use tollgate_events::{Amount, input::Input};

use super::{
    terrain::{MOBS_PER_ROOM, Mob, MobJob, MobRank},
    *,
};
use crate::{
    hunters::{Class, FULL, Wealth},
    numbered,
    playbook::Playbook,
};

/// A field of level 38, and a necropolis of level 53.
const MOOR: Spot = Spot { ground: 7, room: 0 };
const NECROPOLIS: Spot = Spot {
    ground: 10,
    room: 0,
};
const LEVEL: u32 = 38;

static DEFAULT_BOOK: LazyLock<Playbook> =
    LazyLock::new(|| Playbook::of(&Book::default().payout_rules().unwrap()));

type Change<T> = fn(&mut T);

struct Field {
    group: Group,
    terrain: Terrain,
    link: EconomyLink,
    rng: Rng,
    held: Vec<Spot>,
}

impl Field {
    /// Buffed sims of these classes, with no potions, in a room that has no mobs.
    fn of(classes: &[&str]) -> Self {
        let mut terrain = Terrain::standard(Id::literal("vale"));
        let mut rng = Rng::new(&Id::literal("1"), "test");
        terrain.spawn_mobs(&mut rng);
        let member = |(number, class): (u32, &&str)| Hunter {
            buffed_until: Seconds::MAX,
            ..Hunter::new(
                numbered("sim", number),
                "Sim".into(),
                Class::named(class),
                LEVEL,
                Wealth::Poor,
            )
        };
        let mut group = Group::new(
            1,
            (0..).zip(classes).map(member).collect(),
            Style::Melee,
            MOOR,
            0,
        );
        group.activity = Activity::Hunting;
        group.at = terrain.point(Some(MOOR));
        let mut link = EconomyLink::new(Id::literal("world"), Id::literal("test"), 0);
        link.set_book(DEFAULT_BOOK.clone());
        let mut field = Self {
            group,
            terrain,
            link,
            rng,
            held: Vec::new(),
        };
        field.clear(MOOR);
        field
    }

    fn clear(&mut self, spot: Spot) {
        let room = self.terrain.grounds[spot.ground]
            .mobs
            .chunks_mut(MOBS_PER_ROOM)
            .nth(spot.room)
            .unwrap();
        room.iter_mut()
            .for_each(|mob| mob.alive_from = Seconds::MAX);
    }

    /// Puts a mob in the room, the further off the higher its number.
    fn mob(&mut self, number: usize, job: MobJob) -> &mut Mob {
        let at = Point {
            x: self.group.at.x + 1 + number as i64,
            ..self.group.at
        };
        let mob = &mut self.terrain.grounds[MOOR.ground].mobs[number];
        *mob = Mob::new(at, LEVEL, job, MobRank::Common);
        mob
    }

    fn wounds(&self, number: usize) -> u32 {
        self.terrain.grounds[MOOR.ground].mobs[number].wounds
    }

    fn sim(&mut self, place: usize) -> &mut Hunter {
        &mut self.group.members[place]
    }

    fn scene(&mut self) -> (&mut Group, Scene<'_>) {
        let Self {
            group,
            terrain,
            link,
            rng,
            held,
        } = self;
        (
            group,
            Scene {
                terrain,
                link,
                rng,
                held,
                has_recruits: true,
            },
        )
    }

    fn tick(&mut self) -> TickOutcome {
        self.link.advance_to(self.link.now() + TICK_S);
        let (group, mut scene) = self.scene();
        group.tick(&mut scene)
    }

    /// Gives the sims that were lost.
    fn play_s(&mut self, seconds: Seconds) -> Vec<Hunter> {
        (0..seconds / TICK_S)
            .flat_map(|_| self.tick().lost)
            .collect()
    }

    /// Plays a tick, and gives the mobs that the group is then on, in the order that it will kill
    /// them.
    fn pulled(&mut self) -> Vec<usize> {
        self.tick();
        self.group
            .fight
            .as_ref()
            .map(|fight| fight.mobs.clone())
            .unwrap_or_default()
    }

    /// In a fight with one mob, where the next tick has the first blow.
    fn fighting(classes: &[&str]) -> Self {
        let mut field = Self::of(classes);
        field.mob(0, MobJob::Melee);
        assert_eq!(field.pulled(), [0]);
        field
    }

    fn kill(&mut self, place: usize) {
        self.sim(place).hp = 0;
        self.sim(place).stance = Stance::Dead {
            since: self.link.now(),
        };
    }

    fn lead(&mut self, order: PartyCommand) {
        self.group.leader = Some(Leader {
            player: Id::literal("ash"),
            order,
        });
    }
}
