//! The values that methods take as `--param NAME=VALUE`.

use std::fmt::Display;
use std::ops::RangeInclusive;

use super::Recipe;
use crate::error::{Error, Result};

/// One parameter of a method. It reads its own value, or its default, from a recipe.
pub struct Param {
    pub name: &'static str,
    pub default: &'static str,
    pub help: &'static str,
}

impl Param {
    pub fn text<'a>(&self, recipe: &'a Recipe) -> &'a str {
        recipe.params.0.get(self.name).map_or(self.default, |value| value.trim())
    }

    /// The value as `parse` reads it; an error says that `expected` was expected.
    pub fn parse<V>(
        &self,
        recipe: &Recipe,
        expected: impl Display,
        parse: impl FnOnce(&str) -> Option<V>,
    ) -> Result<V> {
        let text = self.text(recipe);
        parse(text)
            .ok_or_else(|| Error::invalid(format!("--param {}={text}: expected {expected}", self.name)))
    }

    pub fn count(&self, recipe: &Recipe, range: RangeInclusive<usize>) -> Result<usize> {
        let expected = format!("a whole number from {} to {}", range.start(), range.end());
        self.parse(recipe, expected, |text| text.parse().ok().filter(|value| range.contains(value)))
    }

    pub fn number(&self, recipe: &Recipe, range: RangeInclusive<f64>) -> Result<f64> {
        let [low, high] = [range.start(), range.end()].map(|end| crate::text::number(*end, 6));
        let expected = format!("a number from {low} to {high}");
        self.parse(recipe, expected, |text| text.parse().ok().filter(|value| range.contains(value)))
    }

    /// The value that goes with one of some words.
    pub fn choice<V: Copy>(&self, recipe: &Recipe, choices: &[(&str, V)]) -> Result<V> {
        let words: Vec<&str> = choices.iter().map(|(word, _)| *word).collect();
        self.parse(recipe, format!("one of {}", words.join(", ")), |text| {
            choices.iter().find(|(word, _)| *word == text).map(|(_, value)| *value)
        })
    }

    /// `None` for `auto`, and otherwise what `read` gives.
    pub fn unless_auto<V>(
        &self,
        recipe: &Recipe,
        read: impl FnOnce(&Self) -> Result<V>,
    ) -> Result<Option<V>> {
        (self.text(recipe) != "auto").then(|| read(self)).transpose()
    }
}
