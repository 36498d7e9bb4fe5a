codes! {
    /// What kind of land a chunk is.
    #[derive(Default, schemars::JsonSchema)]
    pub enum Zone {
        #[default]
        Normal = "normal",
        Rich = "rich",
        Depleted = "depleted",
        Dangerous = "dangerous",
    }
}
