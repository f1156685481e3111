//! Fits a drawn screen to the colours that the terminal has.

use glam::IVec3;
use ratatui::buffer::{Buffer, Cell};
use ratatui::style::{Color, Modifier};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Depth {
    None,
    Sixteen,
    Indexed,
    #[default]
    Full,
}

impl Depth {
    pub fn of_this_terminal() -> Self {
        match crossterm::style::available_color_count() {
            _ if crossterm::style::Colored::ansi_color_disabled() => Self::None,
            ..256 => Self::Sixteen,
            256 => Self::Indexed,
            _ => Self::Full,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Theme {
    pub depth: Depth,
    pub is_light: bool,
}

/// As xterm has them.
const SIXTEEN: [(Color, [i32; 3]); 16] = [
    (Color::Black, [0, 0, 0]),
    (Color::Red, [205, 0, 0]),
    (Color::Green, [0, 205, 0]),
    (Color::Yellow, [205, 205, 0]),
    (Color::Blue, [0, 0, 238]),
    (Color::Magenta, [205, 0, 205]),
    (Color::Cyan, [0, 205, 205]),
    (Color::Gray, [229, 229, 229]),
    (Color::DarkGray, [127, 127, 127]),
    (Color::LightRed, [255, 0, 0]),
    (Color::LightGreen, [0, 255, 0]),
    (Color::LightYellow, [255, 255, 0]),
    (Color::LightBlue, [92, 92, 255]),
    (Color::LightMagenta, [255, 0, 255]),
    (Color::LightCyan, [0, 255, 255]),
    (Color::White, [255, 255, 255]),
];

impl Theme {
    pub fn apply(self, buffer: &mut Buffer) {
        if self.is_light || self.depth != Depth::Full {
            buffer.content.iter_mut().for_each(|cell| self.recolor(cell));
        }
    }

    fn recolor(self, cell: &mut Cell) {
        // Without colour, what was grey must still recede.
        if self.depth == Depth::None && cell.fg == Color::DarkGray {
            cell.modifier |= Modifier::DIM;
        }
        (cell.fg, cell.bg) = (self.color(cell.fg), self.color(cell.bg));
    }

    fn color(self, color: Color) -> Color {
        let is_rich = matches!(self.depth, Depth::Indexed | Depth::Full);
        match (color, self.depth) {
            (_, Depth::None) => Color::Reset,
            // The usual yellow, cyan, light blue and green can hardly be read on white.
            (Color::Yellow, _) if self.is_light => {
                if is_rich {
                    Color::Indexed(130)
                } else {
                    Color::Red
                }
            }
            (Color::Cyan, _) if self.is_light => {
                if is_rich {
                    Color::Indexed(30)
                } else {
                    Color::Blue
                }
            }
            (Color::LightBlue, _) if self.is_light => Color::Blue,
            (Color::Green, _) if self.is_light && is_rich => Color::Indexed(28),
            (Color::Rgb(r, g, b), Depth::Sixteen) => nearest(IVec3::new(r.into(), g.into(), b.into()), SIXTEEN),
            (Color::Rgb(r, g, b), Depth::Indexed) => indexed(IVec3::new(r.into(), g.into(), b.into())),
            _ => color,
        }
    }
}

fn nearest<const N: usize>(rgb: IVec3, choices: [(Color, [i32; 3]); N]) -> Color {
    let found = choices.into_iter().min_by_key(|&(_, choice)| rgb.distance_squared(choice.into()));
    found.map_or(Color::Reset, |(color, _)| color)
}

/// The nearer of the colour cube's and the grey ramp's nearest.
fn indexed(rgb: IVec3) -> Color {
    let cube = rgb.map(|level| if level < 48 { 0 } else { ((level - 35) / 40).max(1) });
    let grey = ((rgb.element_sum() / 3 - 3) / 10).clamp(0, 23);
    let in_cube = cube.map(|step| if step == 0 { 0 } else { 55 + 40 * step }).to_array();
    let number = 16 + cube.dot(IVec3::new(36, 6, 1));
    nearest(rgb, [(Color::Indexed(number as u8), in_cube), (Color::Indexed(232 + grey as u8), [8 + 10 * grey; 3])])
}
