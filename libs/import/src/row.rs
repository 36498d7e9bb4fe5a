//! One record, checked against the book.

use serde_json::{Map as Object, Value};
use tollgate_events::{
    Id,
    diagnose::{self, Fault},
    input::Import,
    to_json,
};

use crate::{fields, goods, ignored::Ignored, levels, options::Options};

pub(crate) struct Row {
    pub player: Id,
    pub import: Import,
    /// How many amounts were rounded.
    pub rounded: u64,
    /// How many skills' levels are past the book's top one.
    pub past_top_level: u64,
}

impl Row {
    /// It checks all but the slots, which may depend on other rows.
    pub(crate) fn read(
        mut object: Object<String, Value>,
        options: &Options,
        ignored: &Ignored,
    ) -> Result<Self, Fault> {
        let vocabulary = &options.vocabulary;
        let player = fields::take_player(&mut object)?;
        let goods = goods::take(&mut object, vocabulary, ignored)?;
        fields::respell(&mut object, vocabulary)?;
        let rounded = fields::normalise(&mut object, ignored)?;
        let past_top_level = levels::to_xp(&mut object, vocabulary, ignored)?;
        let mut import: Import = diagnose::parse(&to_json(&object))?;
        import
            .item_debts
            .retain(|item, _| !ignored.drops_item(item));
        vocabulary.check(&import)?;
        let import = goods.added_to(import);
        Ok(Self {
            player,
            import,
            rounded,
            past_top_level,
        })
    }
}
