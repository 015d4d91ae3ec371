use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::text::serde_as_text;

/// An ISO 4217 currency.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Currency(iso_currency::Currency);

impl Currency {
    pub fn code(self) -> &'static str {
        self.0.code()
    }

    fn decimals(self) -> usize {
        self.0.exponent().unwrap_or(0).into()
    }
}

impl FromStr for Currency {
    type Err = &'static str;

    fn from_str(code: &str) -> Result<Self, Self::Err> {
        iso_currency::Currency::from_code(&code.to_ascii_uppercase())
            .map(Self)
            .ok_or("not an ISO 4217 currency code, such as USD, EUR or CNY")
    }
}

impl fmt::Display for Currency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.code())
    }
}

serde_as_text!(Currency);

/// Whole minor units of a currency. Reads and prints as `99.00 CNY`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Money {
    pub amount_minor: i64,
    pub currency: Currency,
}

impl Money {
    /// Reads a plain decimal. Never rounds, and never guesses what a comma means.
    pub fn from_decimal(text: &str, currency: Currency) -> Result<Self, String> {
        let decimals = currency.decimals();
        let (whole, fraction) = text.trim().split_once('.').unwrap_or((text.trim(), ""));
        if whole.is_empty() || !whole.bytes().chain(fraction.bytes()).all(|b| b.is_ascii_digit()) {
            let example = Self { amount_minor: 1299 * 10_i64.pow(decimals as u32), currency };
            return Err(format!(
                "{text:?} is not an amount; use digits and at most one point, as in \"{}\"",
                example.decimal()
            ));
        }
        // "1.000" is a thousand to many, so three decimals are not let off for being zeros.
        let significant = fraction.trim_end_matches('0');
        if significant.len() > decimals || fraction.len() > decimals.max(2) {
            return Err(format!("{text:?} has too many decimals; {currency} has {decimals}"));
        }
        let amount_minor = format!("{whole}{significant:0<decimals$}")
            .parse()
            .map_err(|_| format!("{text:?} is too large"))?;
        Ok(Self { amount_minor, currency })
    }

    pub fn decimal(self) -> String {
        let decimals = self.currency.decimals();
        let mut digits = format!("{:01$}", self.amount_minor, decimals + 1);
        if decimals > 0 {
            digits.insert(digits.len() - decimals, '.');
        }
        digits
    }

    pub fn times(self, quantity: u32) -> Option<Self> {
        Some(Self { amount_minor: self.amount_minor.checked_mul(quantity.into())?, ..self })
    }

    /// `None` if there is nothing to add, the currencies differ, or the sum overflows.
    pub fn sum(amounts: impl IntoIterator<Item = Self>) -> Option<Self> {
        let mut amounts = amounts.into_iter();
        let first = amounts.next()?;
        amounts.try_fold(first, |sum, next| {
            let amount_minor = sum.amount_minor.checked_add(next.amount_minor)?;
            (sum.currency == next.currency).then_some(Self { amount_minor, ..sum })
        })
    }
}

impl fmt::Display for Money {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.decimal(), self.currency)
    }
}

impl FromStr for Money {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (amount, currency) = text.split_once(' ').ok_or("an amount needs its currency")?;
        Self::from_decimal(amount, currency.parse()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimals_follow_the_currency() {
        for (text, minor, printed) in [
            ("99.00 CNY", 9900, "99.00 CNY"),
            ("99 usd", 9900, "99.00 USD"),
            ("0.5 EUR", 50, "0.50 EUR"),
            ("0 EUR", 0, "0.00 EUR"),
            ("1200.00 JPY", 1200, "1200 JPY"),
            ("1.005 KWD", 1005, "1.005 KWD"),
        ] {
            let money: Money = text.parse().unwrap();
            assert_eq!((money.amount_minor, money.to_string().as_str()), (minor, printed));
        }
    }

    #[test]
    fn an_amount_is_never_rounded_or_guessed() {
        let amounts = ["1,299", "99,00", "1.000", "1.005", "-1", "1e3", "", ".5", "$5", "1.2.3"];
        for amount in amounts.into_iter().chain(["99999999999999999999"]) {
            assert!(format!("{amount} EUR").parse::<Money>().is_err(), "{amount}");
        }
        assert!("1.5 JPY".parse::<Money>().is_err());
    }
}
