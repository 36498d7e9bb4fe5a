//! Puts derived events into words, on their way out.

use std::borrow::Cow;

use super::{
    CompanyOpened, DerivedBody, EffortRefused, Explanation, Refusal, Sentence, Skip, refuse, skip,
};
use crate::{Edition, Id};

const COMPANY_SENTENCES: &[Sentence] = &[Sentence {
    types: &["company.opened"],
    reason: None,
    args: &["charter"],
    template: "a {charter} company earns no labour revenue",
}];

/// Every sentence, in the order that they are tried. SQL makes its messages from these too.
pub fn sentences() -> impl Iterator<Item = &'static Sentence> {
    [refuse::SENTENCES, skip::SENTENCES, COMPANY_SENTENCES]
        .into_iter()
        .flatten()
}

/// With no sentence that fits, the code is all that can be said.
fn worded(explanation: &Explanation, sentences: &[Sentence], reason: &str) -> String {
    explanation
        .message(sentences, Some(reason))
        .unwrap_or_else(|| reason.into())
}

impl Refusal {
    pub fn message(&self) -> String {
        worded(&self.explanation, refuse::SENTENCES, self.reason.as_str())
    }
}

impl Skip {
    pub fn message(&self) -> String {
        worded(&self.explanation, skip::SENTENCES, self.reason.as_str())
    }
}

impl EffortRefused {
    pub fn message(&self) -> String {
        worded(&self.explanation, skip::SENTENCES, self.reason.as_str())
    }
}

impl CompanyOpened {
    pub fn no_labour_revenue(charter: &Id) -> Explanation {
        Explanation::new(&[("charter", charter)])
    }
}

impl DerivedBody {
    pub fn message(&self) -> Option<String> {
        match self {
            Self::RequestRefused(refusal) => Some(refusal.message()),
            Self::PayoutSkipped(skip) => Some(skip.message()),
            Self::EffortRefused(refused) => Some(refused.message()),
            Self::CompanyOpened(opened) => opened.explanation.message(COMPANY_SENTENCES, None),
            _ => None,
        }
    }

    /// Takes from `recorded` what an audit does not compare: a guess at what was meant, and edition 1's sentences.
    pub fn adopt_wording(&mut self, recorded: &Self, edition: Edition) {
        let mut recorded = recorded.clone();
        let (Some(own), Some(stored)) = (self.explanation_mut(), recorded.explanation_mut()) else {
            return;
        };
        own.nearest = stored.nearest.take();
        if edition == Edition::One && stored.args.is_none() {
            own.args = None;
            own.message = stored.message.take();
        }
    }

    fn explanation_mut(&mut self) -> Option<&mut Explanation> {
        match self {
            Self::RequestRefused(Refusal { explanation, .. })
            | Self::PayoutSkipped(Skip { explanation, .. })
            | Self::EffortRefused(EffortRefused { explanation, .. })
            | Self::CompanyOpened(CompanyOpened { explanation, .. }) => Some(explanation),
            _ => None,
        }
    }

    /// The data as games get it: with its `message`, if it has one.
    pub fn in_words(&self) -> Cow<'_, Self> {
        let Some(message) = self.message() else {
            return Cow::Borrowed(self);
        };
        let mut body = self.clone();
        let explanation = body
            .explanation_mut()
            .expect("a message is made of an explanation");
        explanation.message = Some(message);
        Cow::Owned(body)
    }
}
