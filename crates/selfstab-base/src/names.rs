//! Settings that are chosen by name, and help with a name that is misspelt.

use std::collections::BTreeSet;

use crate::{Error, Fail};

/// A setting that is chosen by name, on the command line and in JSON.
///
/// ```
/// use selfstab::{Demon, Named};
///
/// assert_eq!(Demon::parse("locally-central")?, Demon::LocallyCentral);
/// let refusal = Demon::parse("centrl").unwrap_err();
/// assert_eq!(refusal.to_string(), "unknown demon `centrl`; did you mean `central`?");
/// # Ok::<(), selfstab::Error>(())
/// ```
pub trait Named: Copy + Sealed + 'static {
    /// What such a setting is called, such as "demon".
    const NOUN: &'static str;

    /// Every choice.
    const CHOICES: &'static [Self];

    /// The name of this choice.
    fn name(self) -> &'static str;

    /// The choice with this name. The error suggests the nearest one.
    fn parse(name: &str) -> Result<Self, Error> {
        let choices = Self::CHOICES.iter().copied();
        let found = choices.clone().find(|choice| choice.name() == name);
        found.ok_or_else(|| unknown(Self::NOUN, name, choices.map(Self::name)))
    }
}

/// For `#[serde(with = "by_name")]`: a setting as its name. Public types implement no serde trait.
pub mod by_name {
    use serde::{Deserialize, Deserializer, Serializer};

    use super::Named;

    /// Writes the name of `choice`.
    pub fn serialize<T: Named, S: Serializer>(choice: &T, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(choice.name())
    }

    /// Reads a name.
    pub fn deserialize<'de, T: Named, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
        T::parse(&String::deserialize(from)?).map_err(serde::de::Error::custom)
    }
}

/// Keeps [`Named`] to selfstab's own types, since the public crate does not export this.
pub trait Sealed {}

/// Gives an enum its names: `ALL`, `name`, `Display` and [`Named`]. With `from_name` after the
/// names, it also gets that function. Names after `and` are left out of `ALL`.
#[macro_export]
macro_rules! named {
    ($type:ty, $noun:literal, { $($variant:ident => $name:literal),+ $(,)? }
     $(and { $($further:ident => $further_name:literal),+ })? $(, $find:ident)?) => {
        impl $type {
            /// Every choice, but for any that says otherwise.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// The name on the command line and in JSON.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                    $($(Self::$further => $further_name,)+)?
                }
            }

            $(
                /// The choice with this [name](Self::name).
                pub fn $find(name: &str) -> Option<Self> {
                    <Self as $crate::Named>::parse(name).ok()
                }
            )?
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.pad(self.name())
            }
        }

        impl $crate::Sealed for $type {}

        impl $crate::Named for $type {
            const NOUN: &'static str = $noun;
            const CHOICES: &'static [Self] = &[$(Self::$variant,)+ $($(Self::$further,)+)?];

            fn name(self) -> &'static str {
                <$type>::name(self)
            }
        }
    };
}

/// The refusal of an unknown name, with the nearest known one, or else all of them.
pub fn unknown<'a>(noun: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Error {
    let known: Vec<&str> = known.into_iter().collect();
    let hint = did_you_mean(name, known.iter().copied()).unwrap_or_else(|| match known[..] {
        [] => "there are none".to_owned(),
        [only] => format!("the only one is {only}"),
        _ => format!("the choices are {}", known.join(", ")),
    });
    Error::input(format!("unknown {noun} `{name}`; {hint}"))
}

/// A question that offers the known names which `name` most plausibly abbreviates or misspells.
pub fn did_you_mean<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    // Edit distance takes quadratic time, so only the start of a long name is compared.
    let folded = |name: &str| name.chars().take(64).collect::<String>().to_lowercase();
    let name = folded(name);
    let scored = known.into_iter().filter_map(|original| {
        let candidate = folded(original);
        let tolerance = candidate.len().max(name.len()) * 2 / 5;
        let abbreviates = name.len() >= 2 && candidate.starts_with(&name);
        let distance = strsim::osa_distance(&name, &candidate);
        (abbreviates || distance <= tolerance).then_some((distance, original))
    });
    let scored: BTreeSet<_> = scored.collect();
    let (least, _) = scored.first()?;
    let nearest = scored.iter().filter(|(distance, _)| distance == least).take(3);
    let nearest: Vec<&str> = nearest.map(|&(_, original)| original).collect();
    Some(format!("did you mean `{}`?", nearest.join("` or `")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_only_plausible_names() {
        let known = ["central", "distributed", "locally-central", "alg1-prime", "alg2", "alg3"];
        let offered = |name| did_you_mean(name, known);
        assert_eq!(offered("dist").unwrap(), "did you mean `distributed`?");
        assert_eq!(offered("Locally_Central").unwrap(), "did you mean `locally-central`?");
        assert_eq!(offered("alg4").unwrap(), "did you mean `alg2` or `alg3`?");
        assert_eq!(offered("parallel"), None);
    }
}
