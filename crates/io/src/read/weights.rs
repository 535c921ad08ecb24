//! Weights as files spell them.

use tne_context::{Message, Wanted};
use tne_graph::Weight;

use super::Options;

/// How weights are read.
#[derive(Clone, Copy)]
pub(super) struct Weights {
    ignored: bool,
    least: Option<f64>,
    /// Whether some weight, such as `1,5`, shows that commas are decimal marks.
    decimal_comma: bool,
}

impl Weights {
    /// `sample` is the text of the first weights.
    pub fn new<'a>(options: &Options, sample: impl IntoIterator<Item = &'a str>) -> Self {
        let shows_comma = |weight: &str| {
            weight.rsplit('.').next().is_some_and(|end| end.contains(',')) && !could_be_thousands(weight)
        };
        Self {
            ignored: options.unweighted,
            least: options.min_weight,
            decimal_comma: sample.into_iter().any(shows_comma),
        }
    }

    pub fn are_ignored(&self) -> bool {
        self.ignored
    }

    /// The weight that `value` stands for.
    #[inline]
    pub fn of(&self, value: f64) -> Result<Option<Weight>, Message> {
        if self.ignored {
            return Ok(None);
        }
        let kept = if self.least.is_some_and(|least| value < least) { 0.0 } else { value };
        Weight::new(kept).map(Some).map_err(|problem| match value < 0.0 {
            true => or_unweighted(Message::from(problem).advise(
                "min_weight",
                Wanted::Text("0".into()),
                "to drop the negative edges",
            )),
            false => or_unweighted(problem.into()),
        })
    }

    #[inline]
    pub fn parse(&self, text: &str) -> Result<Option<Weight>, Message> {
        if self.ignored { Ok(None) } else { self.of(self.number(text)?) }
    }

    #[inline]
    pub fn number(&self, text: &str) -> Result<f64, Message> {
        let plain = match (text.rfind(','), text.rfind('.')) {
            (None, _) => text.into(),
            // With both marks, the later one is the decimal mark.
            (Some(comma), Some(point)) if comma < point => std::borrow::Cow::from(text.replace(',', "")),
            (Some(_), None) if could_be_thousands(text) && !self.decimal_comma => {
                return Err(format!("the comma in the weight {text} could mark decimals or thousands; write a point, or no mark").into());
            }
            (Some(_), _) => text.replace('.', "").replace(',', ".").into(),
        };
        plain.parse().map_err(|_| or_unweighted(format!("the weight {text:?} is not a number").into()))
    }
}

fn or_unweighted(problem: Message) -> Message {
    problem.advise("unweighted", Wanted::On, "to keep every edge without its weight")
}

fn could_be_thousands(number: &str) -> bool {
    number.split_once(',').is_some_and(|(whole, rest)| {
        whole.len() <= 3 && whole.trim_start_matches('-') != "0" && rest.len() == 3
    })
}

/// The weight in a Python dictionary, as NetworkX writes it.
pub(super) fn in_dictionary(dictionary: &str) -> Option<&str> {
    let value = dictionary.split_once("'weight':")?.1.trim_start().split([',', '}', ' ']).next()?;
    // NumPy 2 prints its numbers as `np.float64(1.5)`.
    Some(value.rsplit('(').next()?.trim_end_matches(')'))
}
