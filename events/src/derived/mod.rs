//! What the rules make of an input.

pub mod refuse;
pub mod skip;
pub mod town;

mod event;
pub(crate) mod explained;
mod explanation;
mod factors;
pub(crate) mod goals;
pub(crate) mod groups;
pub(crate) mod imported;
pub(crate) mod links;
pub(crate) mod payout;
mod postings;
pub(crate) mod progression;
pub(crate) mod receipt;
mod refusal;
mod stored;
pub(crate) mod trade;
mod wording;

pub use crate::types::{DerivedBody, InTown, PayoutDerived, ProgressionDerived, TownFact};
pub use event::{BareDerived, Derived};
pub use explained::{CompanyOpened, EffortRefused, Refusal, Skip};
pub use explanation::{Args, Explanation, NEAREST, Sentence, TemplatePart, template_parts};
pub use factors::{Factors, STEPS_WITH_FACTORS};
pub use goals::*;
pub use groups::*;
pub use imported::*;
pub use links::*;
pub use payout::*;
pub use progression::*;
pub use receipt::{BonusFactors, Earnings, Evidence, Receipt, SkipReason, Unpaid};
pub use refusal::RefusalReason;
pub use stored::StoredDerived;
pub use trade::*;
pub use wording::sentences;
