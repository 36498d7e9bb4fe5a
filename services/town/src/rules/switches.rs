//! The town's switches. The first option of each is the default.

use schemars::JsonSchema;
use tollgate_events::codes;

codes! {
    /// What a move is like at 0 hunger.
    #[derive(JsonSchema)]
    pub enum Starving {
        DoubleAp = "double_ap",
        NoMoving = "no_moving",
        NoPenalty = "no_penalty",
    }
}

codes! {
    /// What the toll grows with.
    #[derive(JsonSchema)]
    pub enum Scaling {
        Flat = "flat",
        Residents = "residents",
        Level = "level",
    }
}

codes! {
    /// What new hordes grow with.
    #[derive(JsonSchema)]
    pub enum Growth {
        AgeAndLevel = "age_and_level",
        Age = "age",
        Level = "level",
        Neither = "neither",
    }
}

codes! {
    /// What an enemy that gets in does: drains power, destroys a pole, kills a resident, or ends the town.
    #[derive(JsonSchema)]
    pub enum Breach {
        Power = "power",
        Pole = "pole",
        Resident = "resident",
        Fall = "fall",
    }
}

codes! {
    #[derive(JsonSchema)]
    pub enum ProductionTiming {
        AfterToll = "after_toll",
        BeforeToll = "before_toll",
    }
}

codes! {
    #[derive(JsonSchema)]
    pub enum DrainTiming {
        Midnight = "midnight",
        Hourly = "hourly",
    }
}

codes! {
    /// Whether the sentry takes what it lacks from the bank.
    #[derive(JsonSchema)]
    pub enum Loading {
        Bank = "bank",
        ByHand = "by_hand",
    }
}

codes! {
    /// When a resident sees the biomes of the tiles around them.
    #[derive(JsonSchema)]
    pub enum Sight {
        Binoculars = "binoculars",
        Always = "always",
    }
}

codes! {
    /// Which poles give light: those linked to the base, or any.
    #[derive(JsonSchema)]
    pub enum Light {
        Linked = "linked",
        Any = "any",
    }
}
