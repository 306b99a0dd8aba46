//! Colours by their names, and what each theme makes of them.

use std::str::FromStr;

use plotters::style::RGBColor;

/// The hues are Okabe and Ito's, which stay distinct under colour blindness.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Colour {
    Blue,
    Vermilion,
    Green,
    Purple,
    Orange,
    Sky,
    Ink,
    Muted,
    Faint,
    Grid,
    Ground,
}

/// Parsed from "light" or "dark".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Theme {
    /// Dark on white.
    #[default]
    Light,
    /// Light on nearly black.
    Dark,
}

impl Theme {
    /// As plotters writes it in SVG.
    pub(crate) fn hex(self, colour: Colour) -> String {
        let RGBColor(red, green, blue) = self.rgb(colour);
        format!("#{red:02X}{green:02X}{blue:02X}")
    }

    pub(crate) fn rgb(self, colour: Colour) -> RGBColor {
        let (light, dark): (u32, u32) = match colour {
            Colour::Blue => (0x0072B2, 0x2F8FD8),
            Colour::Vermilion => (0xD55E00, 0xD55E00),
            Colour::Green => (0x009E73, 0x009E73),
            Colour::Purple => (0xCC79A7, 0xCC79A7),
            Colour::Orange => (0xE69F00, 0xE69F00),
            Colour::Sky => (0x56B4E9, 0x56B4E9),
            Colour::Ink => (0x1F2328, 0xE8EDF2),
            Colour::Muted => (0x59636E, 0xA3ADB8),
            Colour::Faint => (0xA8B1BA, 0x66707B),
            Colour::Grid => (0xE6E9ED, 0x2B323A),
            Colour::Ground => (0xFFFFFF, 0x14181D),
        };
        let [_, red, green, blue] = if self == Self::Light { light } else { dark }.to_be_bytes();
        RGBColor(red, green, blue)
    }
}

impl FromStr for Theme {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().to_lowercase().as_str() {
            "light" => Ok(Self::Light),
            "dark" => Ok(Self::Dark),
            _ => Err("the themes are light and dark"),
        }
    }
}
