//! A town's whole map, which no player ever sees: biomes, the grid of poles and its light, hordes
//! and residents.

use maud::{Markup, html};
use serde::Deserialize;
use tollgate_events::{Hex, Id, Map, Set, derived::town::Tile};

use crate::{
    csv_table::{CsvCell, CsvTable},
    error::PageError,
    format::humanize,
    request::PageRequest,
    widgets::card_with,
};

/// From a hex's centre to a corner.
const HEX_RADIUS: f64 = 20.0;
/// How many biome colours the style sheet has.
const SHADES: usize = 6;

#[derive(Deserialize)]
struct TownMap {
    tiles: Vec<Tile>,
    rules: PoleRules,
    poles: Vec<Hex>,
    relays: Vec<Hex>,
    hordes: Vec<(Hex, u64)>,
    residents: Vec<(Hex, u64)>,
}

#[derive(Deserialize)]
struct PoleRules {
    link_range: u64,
    light_range: u64,
    light: String,
}

/// Everything that the map shows of one hex.
struct MapTile<'a> {
    hex: Hex,
    biome: &'a str,
    corrupted: bool,
    lit: bool,
    pole: bool,
    relay: bool,
    monsters: u64,
    residents: u64,
}

pub(super) async fn draw(request: &PageRequest, town: &Id) -> Result<Markup, PageError> {
    let map = request
        .db
        .row(
            include_str!("../sql/map.sql"),
            &[&request.world.id.as_str(), &town.as_str()],
        )
        .await?;
    let map: TownMap = map.ok_or_else(PageError::no_page)?;
    let wires = map.wires();
    let map_tiles = map.map_tiles(&wires);
    let mut biomes: Set<&str> = map.tiles.iter().map(|tile| tile.biome.as_str()).collect();
    biomes.sort_unstable();
    let shade = |biome: &str| {
        biomes
            .get_index_of(biome)
            .map_or("base".into(), |index| format!("shade-{}", index % SHADES))
    };
    let radius = map_tiles
        .iter()
        .map(|tile| tile.hex.distance(Hex::BASE))
        .max()
        .unwrap_or_default() as f64;
    let wide = (radius + 0.6) * HEX_RADIUS * 3_f64.sqrt();
    let high = (radius * 1.5 + 1.1) * HEX_RADIUS;
    let body = html! {
        svg #map.map
            viewBox=(format!("{:.0} {:.0} {:.0} {:.0}", -wide, -high, 2.0 * wide, 2.0 * high))
            role="img"
            aria-label="The town's map. The CSV link lists every tile." {
            @for tile in &map_tiles {
                g transform=(svg_transform(tile.hex)) {
                    title { (tile.description()) }
                    path class={ "hex " (shade(tile.biome)) @if !tile.lit { " dark" } }
                        d="M0-19l16.5 9.5v19L0 19l-16.5-9.5v-19z" {}
                    @if tile.corrupted { path.corrupted d="M-6-6 6 6M6-6-6 6" {} }
                }
            }
            @for (pole, from) in &wires {
                @let (x1, y1) = centre(*from);
                @let (x2, y2) = centre(*pole);
                path.wire d=(format!("M{x1:.1} {y1:.1} {x2:.1} {y2:.1}")) {}
            }
            @for tile in &map_tiles { (tile.pieces()) }
        }
        div.legend {
            @for biome in &biomes { span class={ "key " (shade(biome)) } { (humanize(biome)) } }
            span.key.base { "Base" }
            span.key.round.pole { "Pole" }
            span.key.round.bad { "Horde" }
            span.key.round.accent { "Residents" }
            @if !map.relays.is_empty() { span.key.round.relay { "Corrupted relay" } }
            span { "✕ Corrupted tile" }
        }
    };
    let csv = request.csv_link("map", "Map", || csv_table(&map_tiles));
    Ok(card_with(
        "Map",
        "Tiles that the grid lights are bright.",
        csv,
        body,
    ))
}

impl TownMap {
    /// Each pole that is linked to the base, with the pole or base that it hangs from.
    fn wires(&self) -> Map<Hex, Hex> {
        let mut wires = Map::from_iter([(Hex::BASE, Hex::BASE)]);
        for reached in 0.. {
            let Some((&from, _)) = wires.get_index(reached) else {
                break;
            };
            for pole in self
                .poles
                .iter()
                .filter(|pole| pole.distance(from) <= self.rules.link_range)
            {
                wires.entry(*pole).or_insert(from);
            }
        }
        wires
    }

    fn map_tiles(&self, wires: &Map<Hex, Hex>) -> Vec<MapTile<'_>> {
        let lights: Vec<_> = wires
            .keys()
            .chain(self.poles.iter().filter(|_| self.rules.light == "any"))
            .collect();
        let at = |counts: &[(Hex, u64)], hex| {
            counts
                .iter()
                .find(|(own, _)| *own == hex)
                .map_or(0, |(_, count)| *count)
        };
        let tiles = self
            .tiles
            .iter()
            .map(|tile| (tile.hex, tile.biome.as_str(), tile.corrupted));
        let tile = |(hex, biome, corrupted)| MapTile {
            hex,
            biome,
            corrupted,
            lit: lights
                .iter()
                .any(|light| light.distance(hex) <= self.rules.light_range),
            pole: self.poles.contains(&hex),
            relay: self.relays.contains(&hex),
            monsters: at(&self.hordes, hex),
            residents: at(&self.residents, hex),
        };
        [(Hex::BASE, "base", false)]
            .into_iter()
            .chain(tiles)
            .map(tile)
            .collect()
    }
}

impl MapTile<'_> {
    fn description(&self) -> String {
        let features = [
            (self.lit, "lit".to_owned()),
            (self.corrupted, "corrupted".into()),
            (self.pole, "a pole".into()),
            (self.relay, "a corrupted relay".into()),
            (self.monsters > 0, format!("monsters: {}", self.monsters)),
            (self.residents > 0, format!("residents: {}", self.residents)),
        ];
        let present = features.into_iter().filter(|(is_there, _)| *is_there);
        present.fold(
            format!("{} at {}", humanize(self.biome), self.hex),
            |text, (_, feature)| format!("{text}; {feature}"),
        )
    }

    fn pieces(&self) -> Markup {
        let apart = if self.monsters > 0 && self.residents > 0 {
            8
        } else {
            0
        };
        let counter = |tone: &str, x: i32, number: u64| {
            html! {
                @if number > 0 {
                    circle class={ "piece " (tone) } cx=(x) r="11" {}
                    text x=(x) dy="4.5" { (number) }
                }
            }
        };
        html! {
            @if self.pole || self.relay || self.monsters + self.residents > 0 {
                g.pieces transform=(svg_transform(self.hex)) {
                    @if self.pole || self.relay {
                        circle.piece.pole[!self.relay].relay[self.relay]
                            r=(if self.monsters + self.residents > 0 { 14 } else { 6 }) {}
                    }
                    (counter("accent", -apart, self.residents))
                    (counter("bad", apart, self.monsters))
                }
            }
        }
    }
}

fn centre(Hex { q, r }: Hex) -> (f64, f64) {
    (
        HEX_RADIUS * 3_f64.sqrt() * (q as f64 + r as f64 / 2.0),
        HEX_RADIUS * 1.5 * r as f64,
    )
}

fn svg_transform(hex: Hex) -> String {
    let (x, y) = centre(hex);
    format!("translate({x:.1} {y:.1})")
}

fn csv_table(map_tiles: &[MapTile]) -> CsvTable {
    let row = |tile: &MapTile| {
        let [corrupted, lit, pole, relay] =
            [tile.corrupted, tile.lit, tile.pole, tile.relay].map(CsvCell::text);
        let [q, r] = [tile.hex.q, tile.hex.r].map(CsvCell::number);
        [
            q,
            r,
            CsvCell::text(tile.biome),
            corrupted,
            lit,
            pole,
            relay,
            CsvCell::number(tile.monsters),
            CsvCell::number(tile.residents),
        ]
    };
    CsvTable::new(
        [
            "q",
            "r",
            "biome",
            "corrupted",
            "lit",
            "pole",
            "relay",
            "monsters",
            "residents",
        ],
        map_tiles.iter().map(row),
    )
}
