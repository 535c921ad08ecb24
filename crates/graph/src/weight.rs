//! An edge's weight.

/// Zero, or a positive number that single precision can add up.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Weight(f32);

impl Weight {
    /// Checks `value`, or says what is wrong with it.
    #[inline]
    pub fn new(value: f64) -> Result<Self, String> {
        if value == 0.0 || (1e-30..=1e30).contains(&(value as f32)) {
            return Ok(Self(value as f32));
        }
        Err(format!("the weight {value:?} is not 0 or a number from 1e-30 to 1e30"))
    }

    /// The number.
    #[inline]
    pub fn get(self) -> f32 {
        self.0
    }
}
